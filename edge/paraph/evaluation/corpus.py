"""Folders of writers: DIR/WRITER/{genuine,forged}/, or several such corpora side by side."""

import os
from pathlib import Path
from typing import NamedTuple

from paraph.errors import InvalidValueError
from paraph.imaging.loader import pictures_in


class WriterFolder(NamedTuple):
    corpus: str
    name: str
    genuine: list[Path]
    forged: list[Path]


def _folders_in(folder: Path) -> dict[str, Path]:
    try:
        return {it.name: it for it in sorted(folder.iterdir()) if it.is_dir() and not it.name.startswith((".", "__"))}
    except OSError as error:
        raise InvalidValueError(f"The folder {folder} cannot be read: {error.strerror}.") from error


def _writers_in(folder: Path) -> list[WriterFolder]:
    writers = []
    for name, path in _folders_in(folder).items():
        kinds = {kind.lower(): inner for kind, inner in _folders_in(path).items()}
        if "genuine" in kinds:
            forged = pictures_in(kinds["forged"]) if "forged" in kinds else []
            writers.append(WriterFolder(folder.name, name, pictures_in(kinds["genuine"]), forged))
    return writers


def corpora_in(folder: str | os.PathLike[str]) -> dict[str, list[WriterFolder]]:
    root = Path(folder).resolve()
    corpora = [own] if (own := _writers_in(root)) else [_writers_in(inner) for inner in _folders_in(root).values()]
    if not any(corpora):
        raise InvalidValueError(f"{root} holds no writers: pictures go in WRITER/genuine/ and WRITER/forged/.")
    return {writers[0].corpus: writers for writers in corpora if writers}
