"""The one folder that holds a box's or a server's state."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import platformdirs

from paraph.errors import StoreError


def home_folder(given: str | os.PathLike[str] | None = None) -> Path:
    """The folder given, else PARAPH_HOME, else the platform's usual place; made, privately, if it is new."""
    home = Path(given or os.environ.get("PARAPH_HOME") or platformdirs.user_data_dir("paraph")).expanduser()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise StoreError(f"The folder {home} cannot be made: {error.strerror}.") from error
    return home


@contextmanager
def sole_use(home: Path) -> Iterator[None]:
    """Held by the service while it runs, and by a restore, which must not run beside it."""
    with ExitStack() as stack:
        try:
            lock = stack.enter_context((home / "serve.lock").open("a"))
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise StoreError(f"paraph serve is running on {home}: stop it first.") from None
        except OSError as error:
            raise StoreError(f"The folder {home} cannot be used: {error.strerror}.") from error
        yield
