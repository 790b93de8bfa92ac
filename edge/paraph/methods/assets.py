"""The fitted files that the methods read: ours, or a user's own from `paraph train`."""

import hashlib
import json
import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import paraph_models
from paraph.errors import ModelError
from paraph.methods.runtime import Network

CELLS, MATCHER, CALIBRATION = "cells.onnx", "matcher.onnx", "calibration.json"

Entry = TypeVar("Entry")


def use_models(folder: str | os.PathLike[str]) -> None:
    """Read the network and calibration from this folder, as PARAPH_MODELS does. Call it before enrolling."""
    os.environ["PARAPH_MODELS"] = os.fspath(folder)
    for cached in (_read, calibration, network):
        cached.cache_clear()


def folder() -> Path:
    return Path(os.environ.get("PARAPH_MODELS") or Path(paraph_models.__file__).parent)


@cache
def _read(name: str) -> bytes:
    try:
        return (folder() / name).read_bytes()
    except OSError as error:
        raise ModelError(f"{folder() / name} cannot be read: {error.strerror}.") from error


def network_digest() -> str:
    return hashlib.sha256(_read(CELLS) + _read(MATCHER)).hexdigest()


@cache
def calibration() -> dict[str, Any]:
    try:
        fitted: dict[str, Any] = json.loads(_read(CALIBRATION))
        made_for = fitted["network"]
    except (ValueError, TypeError, KeyError) as error:
        raise ModelError(f"{folder() / CALIBRATION} is damaged: {error}.") from error
    if made_for != network_digest():
        raise ModelError(f"The calibration in {folder()} was made for another network than the one beside it.")
    return fitted


@cache
def network(name: str) -> Network:
    return Network(_read(name), often_run=True)


def for_count(table: Mapping[str, Entry], references: int) -> Entry:
    """The entry for this many references, or else for the nearest number that was fitted."""
    return table.get(str(references)) or table[min(table, key=lambda count: abs(int(count) - references))]
