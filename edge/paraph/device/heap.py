"""Having glibc hand freed memory back to the system. With another C library, these do nothing."""

import ctypes

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # from malloc.h


def _call(name: str, *arguments: int) -> None:
    if function := getattr(ctypes.CDLL(None), name, None):
        function(*arguments)


def return_large_blocks() -> None:
    """Left to itself, glibc keeps a freed scan's memory for the thread that used it, and so for every thread."""
    for parameter, size in ((_M_MMAP_THRESHOLD, 2 << 20), (_M_TRIM_THRESHOLD, 4 << 20), (_M_ARENA_MAX, 1)):
        _call("mallopt", parameter, size)


def return_gaps() -> None:
    """Those left between small blocks, in which no scan fits."""
    _call("malloc_trim", 0)
