import contextlib
import hashlib
import math

import msgpack
import pytest
from hypothesis import given
from hypothesis import strategies as st

import paraph
from paraph.choices import METHODS
from paraph.handwriting import Writer
from tests.fuzzing import seeded

STRANGER = Writer(5).sign(1)


@pytest.fixture(scope="module", params=METHODS)
def packed(request, specimens):
    return paraph.enrol(specimens[:4], request.param).to_bytes()


def resealed(fields):
    fields.pop("checksum", None)
    return msgpack.packb(fields | {"checksum": hashlib.sha256(msgpack.packb(fields)).digest()[:16]})


@pytest.mark.parametrize("method", METHODS)
def test_a_model_scores_the_same_after_a_round_trip(specimens, customer, method):
    model = paraph.enrol(specimens[:4], method)
    loaded = paraph.WriterModel.from_bytes(model.to_bytes())
    assert (loaded, loaded.warnings, loaded.method) == (model, model.warnings, method)
    assert paraph.verify(loaded, customer.sign(9)) == paraph.verify(model, customer.sign(9))


@pytest.mark.parametrize("change", [{"format": 2}, {"method": "future"}, {"features": 99}])
def test_a_newer_model_is_refused_as_newer(packed, change):
    with pytest.raises(paraph.NewerModelError, match="newer release"):
        paraph.WriterModel.from_bytes(resealed(msgpack.unpackb(packed) | change))


@pytest.mark.parametrize(
    "data", [b"", b"\x80", b"\x91" * 100_000, b"\xdd\xff\xff\xff\xff", b"x" * 5_000_000, "text", None], ids=range(7)
)
def test_what_is_no_model_is_refused_as_damaged(data):
    with pytest.raises(paraph.DamagedModelError, match="damaged"):
        paraph.WriterModel.from_bytes(data)


@seeded
@given(st.floats(0, 1, exclude_max=True), st.integers(1, 255))
def test_any_changed_or_missing_byte_is_noticed(packed, where, flip):
    at = int(where * len(packed))
    for damaged in (packed[:at], packed[:at] + bytes([packed[at] ^ flip]) + packed[at + 1 :]):
        with pytest.raises(paraph.ModelError):
            paraph.WriterModel.from_bytes(damaged)


values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**63), 2**63)
    | st.floats()
    | st.text(max_size=8)
    | st.binary(max_size=40),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=8), inner, max_size=3),
    max_leaves=5,
)


@seeded
@given(st.data(), values)
def test_nonsense_under_a_good_checksum_neither_crashes_nor_accepts(packed, data, nonsense):
    fields = msgpack.unpackb(packed)
    (style,) = fields["styles"]
    part = data.draw(st.sampled_from([it for it in (fields, fields["options"], style, style["parameters"]) if it]))
    key = data.draw(st.sampled_from(sorted(part)))
    if key == "column" and nonsense == 1 - part[key]:
        return  # a well-formed model of the opposite meaning: only a signature on the model can refuse that
    part[key] = nonsense
    with contextlib.suppress(paraph.ModelError):
        verdict = paraph.verify(paraph.WriterModel.from_bytes(resealed(fields)), STRANGER)
        assert math.isfinite(verdict.score)
        assert verdict.decision != "accept" or key in ("mean", "deviation")  # fuzzy's threshold, lowered in range
