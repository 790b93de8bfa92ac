"""Sharing an evaluation between the cores, a writer at a time."""

import multiprocessing
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import cv2

from paraph.evaluation.corpus import WriterFolder
from paraph.evaluation.trials import Protocol, Reader, Trial, seeded, trials_of

Job = TypeVar("Job")
Result = TypeVar("Result")

_STRANGERS, _FILES_OF_A_STRANGER = 40, 3


class WriterResult(NamedTuple):
    writer: WriterFolder
    trials: dict[Protocol, list[Trial]]
    unreadable: set[str]


def in_parallel(work: Callable[[Job], Result], jobs: Sequence[Job], workers: int | None) -> Iterator[Result]:
    """Results in the order of the jobs. By default there is a worker for each core."""
    workers = min(workers or len(os.sched_getaffinity(0)), len(jobs))
    if workers <= 1:
        yield from map(work, jobs)
        return
    # A forked child can inherit a lock that one of OpenCV's threads holds.
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), cv2.setNumThreads, (1,))
    try:
        yield from pool.map(work, jobs)
    finally:
        pool.shutdown(cancel_futures=True)


def strangers_in(writers: Sequence[WriterFolder]) -> dict[str, list[Path]]:
    """A few genuine files of a bounded number of writers, so that memory does not grow with the corpus."""
    chosen = seeded("strangers").permutation(len(writers))[:_STRANGERS]
    return {writers[index].name: writers[index].genuine[:_FILES_OF_A_STRANGER] for index in chosen}


_reader = Reader()  # one in each worker, which keeps the strangers from one writer to the next


def _evaluated(
    job: tuple[WriterFolder, dict[str, list[Path]]], protocols: Sequence[Protocol], repeats: int, seed: int
) -> WriterResult:
    writer, pool = job
    strangers = [paths for name, paths in pool.items() if name != writer.name]
    _reader.unreadable = set()
    trials = {protocol: list(trials_of(protocol, writer, strangers, _reader, repeats, seed)) for protocol in protocols}
    _reader.forget(keep={path for paths in pool.values() for path in paths})
    return WriterResult(writer, trials, _reader.unreadable)


def evaluated(
    corpora: dict[str, list[WriterFolder]], protocols: Sequence[Protocol], repeats: int, seed: int, workers: int | None
) -> Iterator[WriterResult]:
    pools = {name: strangers_in(writers) for name, writers in corpora.items()}
    jobs = [(writer, pools[name]) for name, writers in corpora.items() for writer in writers]
    try:
        yield from in_parallel(partial(_evaluated, protocols=protocols, repeats=repeats, seed=seed), jobs, workers)
    finally:
        _reader.forget(keep=set())
