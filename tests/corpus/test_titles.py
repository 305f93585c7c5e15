"""A column such as `title` is not taken for the text while the real text stands beside it."""

import pandas as pd
import pytest

import howdah
from howdah.errors import HowdahError
from tests.samples import texts_of

LONG = "My parcel is late, and nobody has answered any of the three letters that I sent about it."


def table(tmp_path, suffix, **columns):
    frame, path = pd.DataFrame(columns), tmp_path / f"a.{suffix}"
    if suffix == "jsonl":
        frame.to_json(path, orient="records", lines=True)
    else:
        getattr(frame, {"xlsx": "to_excel"}.get(suffix, f"to_{suffix}"))(path, index=False)
    return path


def test_raw_content_comes_after_text_and_before_title(tmp_path):
    assert texts_of(table(tmp_path, "jsonl", title=["Invoice refund"], raw_content=["Late"])) == ["Late"]
    assert texts_of(table(tmp_path, "jsonl", text=["Clean"], raw_content=[LONG])) == ["Clean"]


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet", "xlsx"])
def test_a_much_longer_column_stops_until_one_is_chosen(tmp_path, suffix):
    path = table(tmp_path, suffix, title=["Invoice refund", "Hello"], payload=[LONG, LONG + "!"], label=["a", "b"])
    with pytest.raises(HowdahError, match=r"'payload' is much longer.*--text-column"):
        texts_of(path)
    assert texts_of(path, text_column="payload")[0] == LONG
    model = howdah.train(howdah.read(path, text_column="title"))
    assert model.predict(howdah.read(path)) == ["a", "b"]  # the choice is made once


def test_it_may_be_nested_and_in_any_script(tmp_path):
    with pytest.raises(HowdahError, match=r"'page\.full' is much longer"):
        texts_of(table(tmp_path, "jsonl", title=["退款"], page=[{"full": "我的包裹还没有到" * 5}]))


def test_links_and_dates_are_no_texts(tmp_path):
    others = {"link": ["https://example.org/" + "x" * 200], "sent": ["Mon, 1 Jan 2024 10:00:00 +0000 (UTC)"]}
    assert texts_of(table(tmp_path, "csv", title=["Refund"], **others)) == ["Refund"]


@pytest.mark.parametrize("story", [LONG, [LONG[:45], LONG[45:]]])
def test_the_longer_column_may_be_the_only_other_or_hold_paragraphs(tmp_path, story):
    path = table(tmp_path, "jsonl", title=["Invoice refund"], story=[story])
    with pytest.raises(HowdahError, match="'story' is much longer"):
        texts_of(path)
    assert texts_of(path, text_column="story")[0].replace("\n", "") == LONG
