"""The enrolment server: writers, staff and boxes in one database, and the signed pages that boxes pull from it."""

from importlib.util import find_spec

from paraph.errors import MissingExtraError

if not all(map(find_spec, ("alembic", "gunicorn", "sqlalchemy"))):
    raise MissingExtraError("The server", "server")
