"""The sixteen three-pixel paths, and the collections of orthogonal tetrads that they fall into."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations
from typing import TypeAlias

Tetrad: TypeAlias = tuple[int, ...]  # indices into PATHS

# From the centre pixel through a middle to an end, each as (row, column).
PATHS = (
    ((0, 1), (-1, 2)), ((-1, 1), (-1, 2)), ((-1, 1), (-2, 2)), ((-1, 1), (-2, 1)),
    ((-1, 0), (-2, 1)), ((-1, 1), (-2, 0)), ((-1, 0), (-2, 0)), ((-1, -1), (-2, 0)),
    ((-1, 0), (-2, -1)), ((-1, -1), (-2, -1)), ((-1, -1), (-2, -2)), ((-1, -1), (-1, -2)),
    ((0, -1), (-1, -2)), ((-1, -1), (0, -2)), ((0, -1), (0, -2)), ((1, -1), (0, -2)),
)  # fmt: skip


def _paths_within(members: Tetrad) -> set[int]:
    pixels = {pixel for member in members for pixel in PATHS[member]}
    return {index for index, path in enumerate(PATHS) if pixels.issuperset(path)}


def is_orthogonal(tetrad: Tetrad) -> bool:
    """No member lies within the other three, and the four together hold no fifth path."""
    groups = (tetrad, *combinations(tetrad, 3))
    return all(_paths_within(group) == set(group) for group in groups)


@cache
def tetrads() -> list[Tetrad]:
    return [tetrad for tetrad in combinations(range(len(PATHS)), 4) if is_orthogonal(tetrad)]


def _partitions(left: frozenset[int]) -> Iterator[tuple[Tetrad, ...]]:
    if not left:
        yield ()
        return
    first = min(left)
    for tetrad in tetrads():
        if tetrad[0] == first and left.issuperset(tetrad):
            yield from ((tetrad, *rest) for rest in _partitions(left.difference(tetrad)))


@cache
def collections() -> list[tuple[Tetrad, ...]]:
    """Every way to share the paths between four orthogonal tetrads, in lexicographic order."""
    return list(_partitions(frozenset(range(len(PATHS)))))
