"""Every error that Paraph raises on purpose. Each message is one sentence for the person at the keyboard."""


class ParaphError(Exception):
    """The root of Paraph's errors."""


class InvalidValueError(ParaphError, ValueError):
    """A writer ID, zone, method, risk level or the like that makes no sense."""


class UnreadableImageError(ParaphError, ValueError):
    """A file or array that cannot be read as a picture, or is past a limit."""


class EnrolmentError(ParaphError, ValueError):
    """Specimens that cannot be enrolled."""


class ModelError(ParaphError, ValueError):
    """A writer model, or a network or calibration, that cannot be used."""


class DamagedModelError(ModelError):
    """Bytes that are not a whole writer model."""


class NewerModelError(ModelError):
    """A writer model from a later release."""


class OutdatedModelError(ModelError):
    """A writer model whose features this release no longer computes; its specimens can remake it."""


class MissingExtraError(ParaphError, ImportError):
    def __init__(self, purpose: str, extra: str) -> None:
        super().__init__(f"{purpose} needs the {extra} extra: in Paraph's folder, run pip install '.[{extra}]'.")


class SettingsError(ParaphError, ValueError):
    """A settings file that cannot be followed."""


class StoreError(ParaphError):
    """The box's store could not be read or written."""


class UnknownWriterError(ParaphError, LookupError):
    def __init__(self, writer: str) -> None:
        super().__init__(f"No writer is enrolled as {writer!r}.")


class WriterExistsError(ParaphError):
    """Enrolling would replace a writer, and nobody said so."""


class SuspendedWriterError(ParaphError):
    def __init__(self, writer: str) -> None:
        super().__init__(f"Writer {writer!r} is suspended, and no signature can be checked for them.")
