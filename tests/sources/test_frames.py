import json
from datetime import datetime

import pandas as pd
import pytest

from wordfield.sources.frames import read_frames
from wordfield.sources.options import ReadOptions
from wordfield.sources.reader import Reader
from wordfield.sources.tables.table import Hints


def column(source):
    reader = Reader(ReadOptions(column="text"), hints=Hints(of_text=True, keeps_types=True))
    [(frame, _)] = read_frames(reader, source)
    return frame["other"].to_list()


@pytest.mark.parametrize(
    "cells",
    [
        [[1, 2], [0.5]],
        [[], [None], ["a"]],
        [[{"a": 1}], [{"a": 2, "b": "more"}]],
        [[{"a": 1}], [{"a": 0.5}]],
        [[{"a": 1}], [{"a": "one"}]],
        [[1], ["a"]],
        [2**60 + 1, 0.5],
        [1, 0.5, None],
        [1, 2**130],
    ],
    ids=str,
)
def test_no_cell_of_json_loses_anything(tmp_path, cells):
    (path := tmp_path / "a.jsonl").write_text("".join(json.dumps({"text": "a b", "other": c}) + "\n" for c in cells))
    without_nulls = lambda pairs: {key: value for key, value in pairs if value is not None}  # noqa: E731
    written = [cell if isinstance(cell, str) else json.dumps(cell) for cell in column(path)]
    assert [json.loads(cell, object_pairs_hook=without_nulls) for cell in written] == cells


def test_lists_of_numbers_stay_lists(tmp_path):
    (path := tmp_path / "a.jsonl").write_text('{"text": "a", "other": [0, 1]}\n{"text": "b", "other": [1, 0.5]}')
    assert column(path) == [[0, 1], [1, 0.5]]


@pytest.mark.parametrize(
    ("value", "dtype"),
    [(2**60 + 1, "Int64"), (True, "boolean"), ("a", "str"), (datetime(2024, 1, 2), "M8[us]")],
)
def test_a_pandas_column_with_a_missing_cell_keeps_its_type(value, dtype):
    assert column(pd.DataFrame({"text": ["a", "b"], "other": pd.array([value, None], dtype)})) == [value, None]
