"""The settings file. The dataclasses here are its schema, its defaults and its comments."""

import dataclasses
import difflib
import json
import textwrap
import tomllib
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from paraph.capture.settings import CaptureSettings
from paraph.choices import DEFAULT_METHOD, DEFAULT_RISK, METHODS, RISK_LEVELS
from paraph.errors import SettingsError
from paraph.setting import setting

FILE_NAME = "settings.toml"
_MOST_BYTES = 64 * 1024
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text in quotes"}


@dataclass(frozen=True)
class CounterSettings:
    clear_seconds: int = setting(20, "How long a verdict stays on the page. 0 leaves it there.", within=(0, 3600))
    sign_out_minutes: int = setting(5, "A clerk who does nothing for this long is signed out.", within=(1, 720))
    most_failures: int = setting(
        3, "After this many failed checks in a row, a customer needs review.", within=(1, 1000)
    )
    failure_minutes: int = setting(60, "For how long after the latest failure.", within=(1, 43200))


@dataclass(frozen=True)
class ServiceSettings:
    port: int = setting(8417, "Where `paraph serve` answers this computer.", within=(1, 65535))
    listen: str = setting("", 'Also answer other computers at this "HOST:PORT". Needs the next two, and a token.')
    certificate: str = setting("", "A PEM file with the TLS certificate, which lists the names to answer to.")
    key: str = setting("", "A PEM file with its private key.")
    most_megabytes: int = setting(64, "The largest request.", within=(1, 128))
    most_per_second: int = setting(200, "The most requests a second, averaged over ten seconds.", within=(1, 10_000))


@dataclass(frozen=True)
class AuditSettings:
    picture_days: int = setting(90, "How long the pictures of checked signatures are kept.", within=(1, 36500))
    record_days: int = setting(400, "How long records are kept. Those not uploaded are kept always.", within=(7, 36500))


@dataclass(frozen=True)
class SyncSettings:
    interval_seconds: int = setting(60, "How often a paired box asks its server for changes.", within=(5, 86400))
    warn_hours: float = setting(4.0, "With no sync for this long, the counter page says so.", within=(0, 8760))
    review_hours: float = setting(72.0, "With no sync for this long, every check goes to review.", within=(0, 8760))


@dataclass(frozen=True)
class ServerSettings:
    listen: str = setting("", 'Where `paraph server run` listens, as "HOST:PORT". Empty: as in the URL given to init.')
    workers: int = setting(2, "The server's processes.", within=(1, 64))
    record_days: int = setting(
        2555, "How long the server keeps audit records, retired models and its change log.", within=(1, 36500)
    )
    picture_days: int = setting(180, "How long the server keeps pictures of checked signatures.", within=(0, 36500))


@dataclass(frozen=True)
class Settings:
    """A field whose default is itself a dataclass is a [section] of the file."""

    risk: str = setting(DEFAULT_RISK, "How sure the box must be before it accepts.", choices=RISK_LEVELS)
    method: str = setting(DEFAULT_METHOD, "The method for writers enrolled on this box.", choices=METHODS)
    models: str = setting("", "A folder made by `paraph train`, to use in place of the shipped network.")
    capture: CaptureSettings = field(default_factory=CaptureSettings)
    counter: CounterSettings = field(default_factory=CounterSettings)
    service: ServiceSettings = field(default_factory=ServiceSettings)
    audit: AuditSettings = field(default_factory=AuditSettings)
    sync: SyncSettings = field(default_factory=SyncSettings)
    server: ServerSettings = field(default_factory=ServerSettings)


def load_settings(home: Path) -> Settings:
    """Reads the file, first writing one with every setting commented out if there is none."""
    path = home / FILE_NAME
    if not path.exists():
        with suppress(OSError), path.open("x") as new:  # a full disk must not stop a verification
            new.write("\n".join(_template(Settings())))
        return Settings()
    try:
        with path.open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
        if len(data) > _MOST_BYTES:
            raise ValueError(f"it is over {_MOST_BYTES >> 10} kB")
        settings: Settings = _filled(Settings(), tomllib.loads(data.decode("utf-8-sig")), "")
    except UnicodeDecodeError as error:
        raise SettingsError(f"{path} is not UTF-8 text: save it as that.") from error
    except RecursionError as error:
        raise SettingsError(f"{path} cannot be followed: it is nested too deeply.") from error
    except (OSError, ValueError) as error:
        raise SettingsError(f"{path} cannot be followed: {error}.") from error
    return settings


def _filled(defaults: Any, given: dict[str, Any], prefix: str) -> Any:
    fields = {known.name: known for known in dataclasses.fields(defaults)}
    values = {}
    for key, value in given.items():
        if key not in fields:
            raise ValueError(f"there is no setting {prefix + key!r}{_suggestion(key, prefix)}")
        default = getattr(defaults, key)
        if not dataclasses.is_dataclass(default):
            values[key] = _checked(prefix + key, value, type(default), **fields[key].metadata)
        elif isinstance(value, dict):
            values[key] = _filled(default, value, f"{key}.")
        else:
            raise ValueError(f"{key} must be a section, written [{key}]")
    return dataclasses.replace(defaults, **values)


def _suggestion(key: str, prefix: str) -> str:
    """The likely setting: a near spelling, or the same one in another section."""
    places = dict.fromkeys(vars(Settings()), "at the top of the file")
    for section, inner in sorted(vars(Settings()).items(), key=lambda item: f"{item[0]}." == prefix):
        if dataclasses.is_dataclass(inner):
            places |= dict.fromkeys(vars(inner), f"under [{section}]")
    near = difflib.get_close_matches(key.lower(), places, 1)
    return f" (there is {near[0]!r}, {places[near[0]]})" if near else ""


def _checked(
    name: str,
    value: Any,
    kind: type,
    about: str,
    choices: Collection[str],
    within: tuple[float, float] | None,
) -> Any:
    if type(value) is not kind and (kind, type(value)) != (float, int):
        raise ValueError(f"{name} must be {_KINDS[kind]}, not {value!r}")
    if choices and (value := value.strip().lower()) not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
    if within and not within[0] <= value <= within[1]:
        raise ValueError(f"{name} must be from {within[0]:g} to {within[1]:g}, not {value!r}")
    if kind is str and any(character < " " for character in value):
        raise ValueError(f"{name} holds a control character, in {value!r}: write a backslash twice")
    return kind(value)


def _template(defaults: Any) -> Iterator[str]:
    for known in sorted(dataclasses.fields(defaults), key=lambda known: not known.metadata):
        default = getattr(defaults, known.name)
        if dataclasses.is_dataclass(default):
            yield from (f"[{known.name}]", *_template(default))
            continue
        choices = known.metadata["choices"]
        about = known.metadata["about"] + (f" One of: {', '.join(choices)}." if choices else "")
        yield from textwrap.wrap(about, 100, initial_indent="# ", subsequent_indent="# ")
        yield from (f"# {known.name} = {json.dumps(default)}", "")
