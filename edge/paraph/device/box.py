"""The box: enrolment and verification by writer ID, over its settings and store."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, Self

import msgpack

from paraph.device.audit import AuditTrail
from paraph.device.clock import Clock
from paraph.device.database import FILE_NAME, Database
from paraph.device.heap import return_gaps
from paraph.device.home import home_folder
from paraph.device.settings import load_settings
from paraph.device.store import Store, StoredWriter
from paraph.device.sync.state import sync_state
from paraph.errors import DamagedModelError, OutdatedModelError, SuspendedWriterError, UnknownWriterError
from paraph.imaging.reading import Image, Search, ZoneLike
from paraph.imaging.signature import Signature
from paraph.methods import method_named
from paraph.methods.assets import use_models
from paraph.methods.base import Method, Negatives
from paraph.writers.enrolment import examine, model_of, negatives_in, usable
from paraph.writers.identity import normalised_id
from paraph.writers.model import WriterModel
from paraph.writers.verification import Verdict, verify

_MODELS_IN_MEMORY, _MODELS_BESIDE_A_SCAN = 10, 1
_SCAN_BYTES = 16_000_000
_FEWEST_OTHERS, _MOST_OTHERS = 24, 48


class Checked(NamedTuple):
    verdict: Verdict
    signer: StoredWriter  # the nearest, or the first where there was no signature


class Box:
    def __init__(self, home: str | os.PathLike[str] | None = None) -> None:
        self.home = home_folder(home)
        self.settings = load_settings(self.home)
        if self.settings.models:
            use_models(self.home / self.settings.models)
        self.database = Database(self.home / FILE_NAME)
        self.store = Store(self.database)
        self.clock = Clock(self.database)
        self.audit = AuditTrail(self.database)
        self.model = lru_cache(_MODELS_IN_MEMORY)(self._model)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

    @property
    def risk(self) -> str:
        """The server's policy, where it has set one."""
        paired = sync_state(self.database)
        return (paired and paired.risk) or self.settings.risk

    def search(self, zone: ZoneLike | None = None, page: int | None = None) -> Search:
        return Search.of(zone, page, self.store.forms())

    def enrol(
        self,
        writer: str,
        specimens: Iterable[Image],
        *,
        method: str | None = None,
        options: Mapping[str, Any] | None = None,
        forgeries: Iterable[Image] = (),
        search: Search | None = None,
        replace: bool = False,
        add: bool = False,
    ) -> WriterModel:
        """With `add`, the specimens and forgeries join those enrolled before."""
        writer, search = normalised_id(writer), search or self.search()
        self.store.check_vacant(writer, replace=replace or add)
        genuine, forged, before = [], [], None
        if add:
            before = self.signers(writer)[0]
            genuine, forged = (self.store.specimens(writer, kind) for kind in ("genuine", "forged"))
        if before and method in (None, before.method) and not options:
            chosen = self._method_of(before)
        else:
            chosen = method_named(method or (before.method if before else self.settings.method), options)
        genuine += usable(examine(specimens, search, enrolled=genuine))
        forged += negatives_in(forgeries, search, genuine)
        model = self._fitted(writer, chosen, genuine, forged)
        only_over = before.version if before else None
        self.store.save(writer, model, genuine, forged, replace=replace or add, only_over=only_over)
        return model

    def remove(self, writer: str) -> None:
        writer = normalised_id(writer)
        self.store.remove(writer)
        if not self.store.signers(writer):  # a central writer of the same ID lives on
            self.audit.forget(writer)
            self.database.scrub()
        self.model.cache_clear()

    def make_room_for(self, picture_bytes: int) -> None:
        """A page in colour needs the memory that idle models hold, and takes far longer than loading one again."""
        if picture_bytes > _SCAN_BYTES and self.model.cache_info().currsize > _MODELS_BESIDE_A_SCAN:
            self.model.cache_clear()
            return_gaps()

    def prune(self) -> None:
        self.audit.prune(self.settings.audit.picture_days, self.settings.audit.record_days)

    def signers(self, writer: str) -> list[StoredWriter]:
        """Those who may sign for this ID today: at least one, or else an error that says why not."""
        writer = normalised_id(writer)
        known = self.store.signers(writer)
        active = [signer for signer in known if not signer.suspended]
        if not active:
            raise (SuspendedWriterError if known else UnknownWriterError)(writer)
        return active

    def verify(self, writer: str, image: Image, *, risk: str | None = None, search: Search | None = None) -> Checked:
        """The bare verdict. `Counter.check` adds the audit record and the counter's rules."""
        signers = self.signers(writer)
        zone, page, forms = search or self.search()
        models = [self.model(signer) for signer in signers]
        verdict = verify(models, image, risk=risk or self.risk, zone=zone, page=page, forms=forms)
        return Checked(verdict, signers[verdict.signer or 0])

    def _model(self, signer: StoredWriter) -> WriterModel:
        try:
            return WriterModel.from_bytes(self.store.model(signer))
        except DamagedModelError as error:
            raise DamagedModelError(f"Writer {signer.id!r} cannot be checked. {error}") from error
        except OutdatedModelError:
            if signer.origin == "central":
                raise
        genuine, forged = (self.store.specimens(signer.id, kind) for kind in ("genuine", "forged"))
        model = self._fitted(signer.id, self._method_of(signer), genuine, forged)
        self.store.save(signer.id, model, genuine, forged, replace=True, only_over=signer.version)
        return model

    def _method_of(self, signer: StoredWriter) -> Method:
        """Read without loading the model, which may be outdated."""
        return method_named(signer.method, msgpack.unpackb(self.store.model(signer))["options"])

    def _fitted(
        self, writer: str, method: Method, genuine: Sequence[Signature], forged: Sequence[Signature]
    ) -> WriterModel:
        others = self.store.specimens_of_others(writer, _MOST_OTHERS) if method.learns_from_negatives else []
        return model_of(method, genuine, Negatives(forged, others if len(others) >= _FEWEST_OTHERS else ()))
