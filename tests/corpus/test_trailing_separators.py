"""Banks' exports often end each row, or just the header, with a separator."""

import pytest

from howdah import HowdahError
from tests.samples import texts_of

FILES = ["Description,Amount\nrefund,-2.45,\nparcel,-7.99,\n", "Description,Amount,\nrefund,-2.45\nparcel,-7.99\n"]


@pytest.mark.parametrize("content", FILES)
def test_they_are_read_like_a_clean_file(cli, saved, content):
    assert texts_of(saved(content)) == ["refund", "parcel"]
    header, row = cli("filter", "base.howdah", "data.csv", "--keep", "billing", "--score-column", "p").splitlines()
    assert (header, row.rpartition(",")[0]) == ("Description,Amount,p", "refund,-2.45")


def test_a_later_row_that_fills_the_empty_place_is_not_cut_short(saved):
    rows = "".join(f"shop{number},1,\n" for number in range(100))
    with pytest.raises(HowdahError, match="'2' stands beyond the last column"):
        texts_of(saved(f"Description,Amount\n{rows}bean,bar,2\n"))


@pytest.mark.parametrize("command", [["predict"], ["filter", "--keep", "billing"]])
def test_skipping_every_row_is_a_failure(cli, saved, command):
    saved("text,amount\nrefund,1,2\nparcel,3,4\n")
    assert "No document is left" in cli.error(*command, "base.howdah", "data.csv", "--skip-bad", "-o", "out.csv")
    assert not (cli.folder / "out.csv").exists()
