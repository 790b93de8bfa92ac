from tests.counter import enrolled, signatures  # noqa: F401
