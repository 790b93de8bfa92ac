"""Files that hold secrets or signatures: private, and either whole or not there."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from paraph.server.errors import SetupError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """An empty file that takes the place of `path` once the block has filled it."""
    try:
        with tempfile.TemporaryDirectory(prefix=".paraph-", dir=path.parent) as scratch:
            new = Path(scratch, "new")
            new.touch(0o600)
            yield new
            _flush(new)
            new.replace(path)
        _flush(path.parent)
    except OSError as error:
        raise SetupError(f"{path} cannot be written: {error.strerror}.") from error


def write(path: Path, data: bytes) -> None:
    with replacing(path) as new:
        new.write_bytes(data)


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
