"""Hypothesis strategies that spoil a good message. For a long run, set PARAPH_EXAMPLES."""

import copy
import os

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

EXAMPLES = int(os.environ.get("PARAPH_EXAMPLES", 100))  # for each property test; raise it to fuzz

seeded = settings(max_examples=EXAMPLES, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))

_plain = st.none() | st.booleans() | st.integers(-(2**63), 2**64 - 1) | st.floats() | st.text() | st.binary()
_values = st.recursive(_plain, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=6)


@st.composite
def spoiled_bytes(draw, good):
    start = draw(st.integers(0, len(good)))
    end = draw(st.integers(start, min(start + 8, len(good))) | st.just(len(good)))
    return good[:start] + draw(st.binary(max_size=8)) + good[end:]


def _places(value):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(inner, dict | list):
            yield from _places(inner)


@st.composite
def spoiled_fields(draw, good):
    """One value, at any depth, is dropped or replaced."""
    fields = copy.deepcopy(good)
    places = list(_places(fields))
    holder, key = places[draw(st.integers(0, len(places) - 1))]
    if draw(st.integers(0, 5)):
        holder[key] = draw(
            st.from_type(type(holder[key]))
            if type(holder[key]) in (str, bytes, bool) and draw(st.booleans())
            else _values
        )
    else:
        del holder[key]
    return fields
