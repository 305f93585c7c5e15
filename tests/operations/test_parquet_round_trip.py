"""Parquet comes back with its values and its physical types."""

from datetime import date, datetime, time
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import howdah
from howdah import HowdahError

PLAIN = [
    (pa.int8(), st.integers(-128, 127)),
    (pa.uint64(), st.integers(0, 2**64 - 1)),
    (pa.float32(), st.floats(width=32, allow_nan=False)),
    (pa.bool_(), st.booleans()),
    (pa.string(), st.text(max_size=20)),
    (pa.binary(), st.binary(max_size=20)),
    (pa.large_string(), st.text(max_size=3)),
    (pa.dictionary(pa.int32(), pa.string()), st.sampled_from("abc")),
    (pa.decimal128(7, 2), st.decimals(-999, 999, places=2)),
    (pa.decimal128(30, 2), st.decimals(-(10**20), 10**20, places=2)),
    (pa.date32(), st.dates()),
    (pa.time64("us"), st.times()),
    (pa.timestamp("us"), st.datetimes()),
    (pa.timestamp("us", "UTC"), st.datetimes()),
]


def nested(inner):
    def around(column):
        kind, values = column
        return st.sampled_from(
            [
                (pa.list_(kind), st.lists(st.none() | values, max_size=2)),
                (pa.struct([("a", kind)]), st.fixed_dictionaries({"a": st.none() | values})),
                (pa.map_(pa.string(), kind), st.lists(st.tuples(st.sampled_from("xy"), values), max_size=1)),
            ]
        )

    return inner.flatmap(around)


@st.composite
def tables(draw):
    rows = draw(st.integers(0, 5))
    columns = {"text": pa.array(["refund card"] * rows, draw(st.sampled_from([pa.string(), pa.string_view()])))}
    kinds = draw(st.lists(st.recursive(st.sampled_from(PLAIN), nested, max_leaves=3), min_size=1, max_size=3))
    for number, (kind, values) in enumerate(kinds):
        columns[f"c{number}"] = pa.array(draw(st.lists(st.none() | values, min_size=rows, max_size=rows)), kind)
    return pa.table(columns)


def stored(path, unit="us"):
    file = pq.ParquetFile(path, coerce_int96_timestamp_unit=unit)
    return file.schema_arrow, file.read().to_pylist(), [(own.path, own.physical_type) for own in file.schema]


def kept_whole(model, folder, **options):
    model.filter(howdah.read(folder / "in.parquet"), folder / "out.parquet", keep="billing", share=1, **options)
    return folder / "out.parquet"


@given(tables(), st.booleans(), st.booleans())
def test_a_filter_that_keeps_all_gives_an_equal_table(base_model, tmp_path_factory, table, int96, integers):
    folder = tmp_path_factory.mktemp("parquet")
    options = {"use_deprecated_int96_timestamps": int96, "store_decimal_as_integer": integers}
    pq.write_table(table, folder / "in.parquet", **options)
    assert stored(kept_whole(base_model, folder)) == stored(folder / "in.parquet")


def test_kept_columns_keep_far_dates_and_their_types(base_model, tmp_path):
    columns = {"end": [datetime(9999, 12, 31)], "price": [Decimal("1.50")], "day": [date(1, 1, 1)], "at": [time(9)]}
    options = {"use_deprecated_int96_timestamps": True, "store_decimal_as_integer": True}
    pq.write_table(pa.table({"text": ["refund"], **columns}), tmp_path / "in.parquet", **options)
    for name in ("out.parquet", "out.csv"):
        base_model.predict_to(howdah.read(tmp_path / "in.parquet"), tmp_path / name, keep_columns=True)
    _, (row,), types = stored(tmp_path / "out.parquet")
    assert {name: [row[name]] for name in columns} == columns
    assert set(stored(tmp_path / "in.parquet")[2]) <= set(types)
    assert "9999-12-31" in (tmp_path / "out.csv").read_text()


def test_nanoseconds_are_kept_or_else_refused(base_model, tmp_path):
    table = pa.table({"text": ["refund"], "at": pa.array([1_234_567_891], pa.timestamp("ns"))})
    pq.write_table(table, tmp_path / "in.parquet", use_deprecated_int96_timestamps=True)
    assert pq.read_table(kept_whole(base_model, tmp_path)).equals(table)
    table = table.append_column("end", pa.array([datetime(9999, 12, 31)]))
    pq.write_table(table, tmp_path / "in.parquet", use_deprecated_int96_timestamps=True)
    with pytest.raises(HowdahError, match="both nanoseconds and dates"):
        kept_whole(base_model, tmp_path)


def test_views_inside_a_list_keep_their_values(base_model, tmp_path):
    table = pa.table({"text": ["refund"] * 2, "tags": pa.array([["a", "b"], ["c"]], pa.list_(pa.string_view()))})
    pq.write_table(table, tmp_path / "in.parquet")
    assert stored(kept_whole(base_model, tmp_path))[1:] == stored(tmp_path / "in.parquet")[1:]


def test_an_empty_file_gets_the_score_column(base_model, tmp_path):
    pq.write_table(pa.table({"text": pa.array([], pa.string())}), tmp_path / "in.parquet")
    assert pq.read_schema(kept_whole(base_model, tmp_path, score_column="p")).names == ["text", "p"]


def test_a_row_group_is_not_cut_into_many(base_model, tmp_path):
    texts = [f"{number} " + "refund card " * 2000 for number in range(569)]
    pq.write_table(pa.table({"text": texts}), tmp_path / "in.parquet")
    assert pq.read_metadata(kept_whole(base_model, tmp_path)).num_row_groups == 1
