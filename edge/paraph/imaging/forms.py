"""A site's own form or cheque: registered blank, then recognised in pictures and taken away."""

from dataclasses import dataclass

import msgpack


@dataclass(frozen=True)
class Form:
    name: str

    def to_bytes(self) -> bytes:
        return bytes(msgpack.packb({"format": 1, "name": self.name}))

    @classmethod
    def from_bytes(cls, data: bytes) -> "Form":
        return cls(msgpack.unpackb(data)["name"])
