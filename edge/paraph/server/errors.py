from paraph.errors import ParaphError


class SetupError(ParaphError):
    """A folder that holds no server, or already holds one, or whose files cannot be used."""


class DatabaseError(ParaphError):
    """The server's database could not be read or written."""


class NotFoundError(ParaphError, LookupError):
    """No such box, user, token, group, form, record or proposal."""


class ConflictError(ParaphError):
    """What was asked for clashes with how things stand."""


class SignInError(ParaphError):
    """A wrong name or password."""


class LockedError(SignInError):
    """Too many wrong passwords."""
