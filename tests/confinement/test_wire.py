import os
import pickle
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

import msgpack
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from scipy import sparse

from grader import checkkit
from grader.checkkit.expectations import Mistake
from grader.checkkit.runner import Reference, Runner, TooLarge
from grader.checkkit.showing import show
from grader.checkkit.student import Connection
from grader.checkkit.tables import Parts, rebuild
from grader.sandbox import wire
from grader.sandbox.framing import Malformed

seeded = settings(
    derandomize=True, database=None, deadline=None, max_examples=int(os.getenv("EXAMPLES", 200))
)

scalars = (
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | st.binary(max_size=9)
)
dtypes = st.sampled_from(["?", "i1", "<i8", ">i4", "u2", "f4", "f8", "U3"])
honest = st.recursive(
    scalars | arrays.arrays(dtypes, arrays.array_shapes(min_dims=0, min_side=0, max_side=3)),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.lists(inner, max_size=4).map(tuple)
        | st.dictionaries(st.integers() | st.text(max_size=3) | st.tuples(st.integers()), inner, max_size=3)
    ),
    max_leaves=10,
)
tags = st.builds(msgpack.ExtType, st.integers(0, 9), st.just(b""))
headers = st.from_regex(rb"[<>|][biufUOV][0-9]( [0-4]){0,3};", fullmatch=True)
forged = st.recursive(
    st.integers(-2, 4)
    | st.integers(0, 2**63)
    | st.none()
    | st.binary(max_size=8)
    | tags
    | st.builds(lambda head, body: msgpack.ExtType(9, head + body), headers, st.binary(max_size=16)),
    lambda inner: (
        st.lists(inner, max_size=3) | st.builds(lambda t, p: [t, *p], tags, st.lists(inner, max_size=4))
    ),
    max_leaves=15,
)

FRAME = pd.DataFrame({"a": [1, 2], "b": ["x", None], 3: [0.5, 1.5]}, index=["p", "q"])
DAYS = pd.date_range("2030-03-01", periods=3, name="day")
TYPED = pd.DataFrame(
    {
        "when": DAYS.tz_localize("Asia/Shanghai").array,
        "offset": DAYS.tz_localize("+05:30").array,
        "gap": pd.to_timedelta([1, None, 3], unit="h").array,
        "month": DAYS.to_period("M").array,
        "size": pd.Categorical(["S", "L", None], ["S", "M", "L"], ordered=True),
        "band": pd.cut([1, 5, 9], 2),
        "count": pd.array([1, None, 3], "Int64"),
        "flag": pd.array([True, None, False], "boolean"),
        "text": pd.array(["a", None, "c"], "string"),
        "word": ["a", "b", None],
        "mixed": [date(2030, 3, 1), (1, 2), pd.NA],
        "small": np.array([1, 2, 3], "f4"),
    },
    index=DAYS,
).rename_axis(columns="fact")
TABLES = [
    FRAME,
    TYPED,
    TYPED.iloc[:0],
    TYPED.iloc[:, :0],
    TYPED.reset_index(),
    TYPED.set_index(["size", "word"], append=True),
    TYPED.groupby("band", observed=False)[["small", "count"]].agg(["mean", "max"]),
    FRAME.set_axis(["a", "a", "b"], axis="columns"),
    TYPED["size"].value_counts(),
    TYPED["small"].resample("W").sum(),
    pd.Series([1, 2], pd.Index([(1, 2), (3,)], tupleize_cols=False), name=("a", 1)),
]
TIMES = [
    date(2030, 3, 1),
    datetime(2030, 3, 1, 2, tzinfo=UTC),
    timedelta(-1, 2, 3),
    np.datetime64("2030-03-01"),
    np.timedelta64(3, "h"),
    pd.Timestamp("2030-03-01 02:00", tz="Asia/Shanghai"),
    pd.Period("2030Q1"),
    pd.Interval(0, 2),
]
SAMPLES = [
    *TABLES,
    TIMES,
    FRAME,
    FRAME["a"],
    sparse.eye(3).tocsr(),
    np.array([[1, "a"]], dtype=object),
    [np.arange(3), object()],
    [(np.eye(2), 1)] * 8,
]


def sent(value):
    return wire.encode(wire.stacked(Runner({}).data(value)))


def across(value):
    return wire.decode(sent(value), lambda reference: reference)


def use_as_a_check_would(payload):
    """Nothing but Malformed or a Mistake may come of any reply."""
    with suppress(Malformed):
        value = wire.decode(payload, Connection(print, (), ()).handle_for)
        show(value)
        for take in (
            checkkit.as_number,
            checkkit.as_list,
            checkkit.as_dict,
            checkkit.as_object,
            checkkit.as_table,
        ):
            with suppress(Mistake):
                take(value)
        for shape in ((None,), (None, None)):
            with suppress(Mistake):
                assert np.isfinite(checkkit.as_numbers(value, shape)).all()


@seeded
@given(honest)
def test_data_arrives_unchanged(value):
    np.testing.assert_equal(arrived := across(value), value)
    assert type(arrived) is type(value)


@seeded
@given(honest, honest, st.sampled_from([[0] * 8, [0] * 8 + [1], [0, 1] * 4]))
def test_a_batch_arrives_unchanged_whether_or_not_it_is_alike(first, second, order):
    for batch in ([(first, second)[n] for n in order], [(np.full(2, n), first) for n in order]):
        np.testing.assert_equal(arrived := across(batch), batch)
        assert list(map(type, arrived)) == list(map(type, batch))


@seeded
@given(forged)
def test_forged_structures_are_data_or_refused(structure):
    use_as_a_check_would(msgpack.packb(structure))


@seeded
@given(
    st.sampled_from(SAMPLES) | honest,
    st.lists(st.tuples(st.integers(0, 1500), st.binary(max_size=2)), max_size=3),
)
def test_damaged_replies_are_data_or_refused(value, damage):
    payload = bytearray(sent(value))
    for position, replacement in damage:
        start = position % (len(payload) or 1)
        payload[start : start + 1] = replacement
    use_as_a_check_would(bytes(payload))


@pytest.mark.parametrize("table", TABLES, ids=range(len(TABLES)))
def test_a_table_keeps_its_types_indexes_and_names_on_both_sides(table):
    same = pd.testing.assert_frame_equal if table.ndim == 2 else pd.testing.assert_series_equal
    same(across(table), table, check_index_type=True, check_exact=True)
    same(Runner({}, rebuild=rebuild).data(table), table, check_index_type=True, check_exact=True)


def test_times_arrive_as_values_and_as_keys():
    assert across(TIMES) == TIMES and list(map(type, across(TIMES))) == list(map(type, TIMES))
    assert list(across(dict.fromkeys(TIMES[:3]))) == TIMES[:3]


def test_a_sparse_matrix_arrives():
    assert across(sparse.eye(3).todok()).toarray().tolist() == np.eye(3).tolist()


def test_other_objects_arrive_as_references():
    assert across([print, Exception()]) == [
        Reference(0, "builtin_function_or_method"),
        Reference(1, "Exception"),
    ]


def test_a_cycle_or_too_much_is_not_sent():
    cycle = []
    cycle.append(cycle)
    for value in (cycle, np.zeros(3_000_000)):
        with pytest.raises(TooLarge):
            sent(value)


@pytest.mark.parametrize(
    "payload",
    [
        pickle.dumps(print),
        b"\x91" * 200 + b"\x01",
        b"\xdd\x00\x0f\x00\x00" * 1000,
        msgpack.packb(msgpack.ExtType(9, b"<f8 10000000 0;")),
        msgpack.packb(msgpack.ExtType(9, b"|O8 1;" + bytes(8))),
        msgpack.packb(msgpack.ExtType(9, b"<U1 1;" + b"\xff" * 4)),
        wire.encode(sparse.coo_array((10**6, 10**6))),
        wire.encode({(number,): 0 for number in range(6000)}),
        wire.encode(Parts("frame", [["range", None, 0, 10**12, 1], ["range", None, 0, 0, 1], []])),
        wire.encode(Parts("cell", [["zoned", DAYS.to_numpy(), "../../../etc/hostname"]])),
        wire.encode([Parts("cell", [["numpy", np.zeros(1)]])] * 30_000),
        wire.encode(wire.stacked([np.zeros(1, bool)] * 300_000)),
    ],
    ids=[
        "pickle",
        "deep",
        "empty promises",
        "huge and empty",
        "pointers",
        "no character",
        "sparse",
        "tuple keys",
        "endless index",
        "path as zone",
        "many tables",
        "many rows",
    ],
)
def test_refused(payload):
    with pytest.raises(Malformed):
        wire.decode(payload, str)
