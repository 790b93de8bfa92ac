"""A driver's process, of which no call outlasts a deadline."""

import io
import os
import select
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import IO

_ERRORS_KEPT = 2000


class Child:
    def __init__(self, command: Sequence[str], environment: Mapping[str, str]) -> None:
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, env=environment, bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe)
        assert self._process.stdin and self._process.stdout and self._process.stderr
        self._files = self._process.stdin, self._process.stdout, self._process.stderr
        self._in, self._out, self._err = (file.fileno() for file in self._files)
        self._open = [self._out, self._err]
        self._deadline = 0.0
        self.errors = ""

    @property
    def last_words(self) -> str:
        return self.errors.strip().rpartition("\n")[2]

    @property
    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def allow(self, seconds: float) -> None:
        """From now until the calls below raise TimeoutError."""
        self._deadline = time.monotonic() + seconds

    def send(self, request: bytes) -> None:
        with suppress(BrokenPipeError):  # the reply that does not come will say so
            os.write(self._in, request)

    def read(self, length: int) -> bytes:
        """Shorter only where the process has ended."""
        data = io.BytesIO()
        self.read_into(data, length)
        return data.getvalue()

    def read_into(self, data: IO[bytes], length: int) -> None:
        while data.tell() < length and self._open:
            waiting = select.poll()
            for pipe in self._open:
                waiting.register(pipe, select.POLLIN)
            for pipe, _ in waiting.poll(1000 * self._seconds_left()):
                if not (chunk := os.read(pipe, min(length - data.tell(), 2**16) if pipe == self._out else 2**16)):
                    self._open.remove(pipe)
                elif pipe == self._out:
                    data.write(chunk)
                else:
                    self.errors = (self.errors + chunk.decode(errors="replace"))[-_ERRORS_KEPT:]

    def status(self) -> int:
        try:
            return self._process.wait(self._seconds_left())
        except subprocess.TimeoutExpired:
            raise TimeoutError from None

    def kill(self) -> None:
        self._process.kill()
        for file in self._files:
            file.close()
        reaper = threading.Thread(target=self._process.wait, daemon=True)
        reaper.start()
        reaper.join(1)  # one stuck in the kernel dies only when the kernel lets go

    def _seconds_left(self) -> float:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        return left
