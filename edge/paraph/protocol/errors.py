"""Why a box could not pair or sync: a code for programs, a sentence, and what to do about it."""

from paraph.errors import ParaphError

_PAIR_AGAIN = "On the server run `paraph server add-device NAME --again`, then here `paraph pair TOKEN --replace`."
_LOOK_INTO = "The box keeps what it has. If this lasts, have the server and the network between looked at."
REMEDIES = {
    "not_paired": "On the server run `paraph server add-device NAME`, then here `paraph pair TOKEN`.",
    "already_paired": "Say --replace to pair it afresh.",
    "bad_token": "Copy the whole token again, or have a new one made with `paraph server add-device NAME --again`.",
    "unreachable": "Check the network, and that the server is running. The box keeps trying.",
    "server_error": "Look at the server's log. The box keeps trying.",
    "revoked": _PAIR_AGAIN,
    "certificate": f"If the server was set up afresh, or restored without its newest keys: {_PAIR_AGAIN}",
    "foreign_key": _LOOK_INTO,
    "altered": _LOOK_INTO,
    "replayed": _LOOK_INTO,
    "misdirected": _LOOK_INTO,
    "malformed": _LOOK_INTO,
    "older": "If the server was put back from a backup on purpose, run `paraph server resync` there.",
    "version": "Upgrade whichever of box and server has the older Paraph.",
    "store": "Free some space on the box's disk, or run `paraph doctor`.",
}


class SyncError(ParaphError):
    def __init__(self, code: str, message: str) -> None:
        self.code, self.message, self.remedy = code, message, REMEDIES[code]
        super().__init__(f"{message} {self.remedy}")


class RefusedError(SyncError):
    """What arrived cannot be trusted, as against nothing arriving."""
