import dataclasses
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraph.device.settings import Settings, load_settings
from paraph.errors import SettingsError
from tests.fuzzing import seeded


def leaves(section, place=()):
    for field in dataclasses.fields(section):
        value = getattr(section, field.name)
        yield from leaves(value, (field.name,)) if dataclasses.is_dataclass(value) else [(place, field, value)]


FIELDS = {".".join([*place, field.name]): field for place, field, _ in leaves(Settings())}


def values_of(loaded):
    return {".".join([*place, field.name]): value for place, field, value in leaves(loaded)}


@pytest.fixture
def load(tmp_path):
    def load(data):
        (tmp_path / "settings.toml").write_bytes(data if isinstance(data, bytes) else data.encode())
        return load_settings(tmp_path)

    return load


@pytest.fixture
def spelt_out(tmp_path):
    """The file as first written, with every setting uncommented."""
    load_settings(tmp_path)
    return re.sub(r"(?m)^# (\w+ = )", r"\1", (tmp_path / "settings.toml").read_text())


def assert_sound_or_refused(load, data):
    try:
        loaded = load(data)
    except SettingsError as error:
        assert "settings.toml" in str(error)
        return
    for name, value in values_of(loaded).items():
        field = FIELDS[name]
        assert type(value) is type(field.default)
        assert value in (field.metadata["choices"] or [value])
        assert not field.metadata["within"] or field.metadata["within"][0] <= value <= field.metadata["within"][1]
        assert "\0" not in str(value)


def test_the_file_that_is_written_lists_every_default(load, spelt_out):
    assert len(re.findall(r"(?m)^\w+ = ", spelt_out)) == len(FIELDS)
    assert load(spelt_out) == load("") == load("\ufeff" + spelt_out.replace("\n", "\r\n")) == Settings()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('risc = "strict"', "'risc' (there is 'risk', at the top"),
        ('[counter]\nrisk = "strict"', "'counter.risk' (there is 'risk', at the top"),
        ("[audit]\npicture_day = 3", "'picture_days', under [audit]"),
        ("[audits]", "there is 'audit'"),
        ("audit = 3", "must be a section"),
        ("risk = strict", "line 1"),
        ("[sync]\nreview_hours = nan", "sync.review_hours must be from"),
        ("[service]\nport = true", "service.port must be a whole number"),
        ("a = " + "[" * 5000, "nested too deeply"),
        ("#" * 70_000, "over 64 kB"),
        ('risk = "strict"'.encode("utf-16"), "not UTF-8"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_mistake_is_named(load, text, said):
    with pytest.raises(SettingsError, match=re.escape(said)):
        load(text)


def allowed(field):
    kind, choices, within = type(field.default), field.metadata["choices"], field.metadata["within"]
    if choices:
        return st.sampled_from(choices)
    if kind is str:
        return st.text(st.characters(exclude_categories=["Cs", "Cc"]))
    return st.booleans() if kind is bool else {int: st.integers, float: st.floats}[kind](*within)


@seeded
@given(st.fixed_dictionaries({}, optional={name: allowed(field) for name, field in FIELDS.items()}))
def test_allowed_values_are_read_as_written(load, chosen):
    text = "\n".join(f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in chosen.items())
    assert values_of(load(text)) == values_of(Settings()) | chosen


_SCALARS = st.one_of(
    st.integers().map(str),
    st.floats().map(str),
    st.text().map(json.dumps),
    st.dates().map(str),
    st.sampled_from(["true", "{}", '" Strict"', '"\\u0000"', "9" * 400, "9" * 5000, "0x" + "f" * 5000]),
)
_VALUES = st.recursive(_SCALARS, lambda inner: inner.map("[{}]".format) | inner.map("{{a = {}}}".format))
_KEYS = st.sampled_from([*FIELDS, *vars(Settings())]) | st.text().map(json.dumps)


@seeded
@given(st.dictionaries(_KEYS, _VALUES, max_size=2))
def test_any_value_for_any_key_is_sound_or_refused(load, lines):
    assert_sound_or_refused(load, "\n".join(f"{key} = {value}" for key, value in lines.items()))


@seeded
@given(st.lists(st.tuples(st.floats(0, 1), st.integers(0, 9), st.binary(max_size=4)), max_size=4))
def test_a_damaged_file_is_sound_or_refused(load, spelt_out, damage):
    data = bytearray(re.sub(r"(?m)^#.*\n", "", spelt_out).encode())
    for place, length, junk in damage:
        start = int(place * len(data))
        data[start : start + length] = junk
    assert_sound_or_refused(load, bytes(data))
