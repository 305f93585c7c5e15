import pytest

import howdah
from howdah.errors import HowdahError
from tests.samples import LABELS, TEXTS, rows_of

TWO = [("a", "één"), ("b", "two")]
FILES = {
    "a.jsonl": '{"label":"a","text":"één"}\n{"label":"c","text":"caf@"}\n{"label":"b","text":"two"}\n',
    "a.json": '[{"label":"a","text":"één"},\n{"label":"c@","text":"x"},\n{"label":"b","text":"two"}]',
    "a.csv": 'label,text\na,één\nc,"one\ncaf@\nmore"\nb,two\n',
    "a.txt": "a\téén\nc\tcaf@\nb\ttwo\n",
    "fasttext.txt": "__label__a één\n__label__c caf@\n__label__b two\n",
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(("encoding", "bad"), [("utf-8", b"\xe9"), ("cp1252", b"\x81")])
def test_skip_bad_passes_over_the_whole_row(saved, name, encoding, bad):
    path = saved(FILES[name].encode(encoding).replace(b"@", bad), name)
    with pytest.raises(HowdahError, match="--encoding"):
        rows_of(path, encoding=encoding)
    assert rows_of(path, encoding=encoding, skip_bad=True) == TWO


def test_the_other_rows_keep_their_numbers_and_the_first_is_shown(cli, saved):
    saved(b"one\ncaf\xe9\ntwo\n", "a.txt")
    done = cli.run("predict", "base.howdah", "a.txt", "--skip-bad")
    assert [line.split("\t")[0] for line in done.stdout.splitlines()] == ["0", "2"]
    assert "a.txt, line 2: these bytes are not utf-8" in done.stderr


def test_filter_writes_no_line_that_it_had_to_change(saved, base_model, tmp_path):
    sound = f'{{"text": "{TEXTS[0]}"}}\n'.encode()
    corpus = howdah.read(saved(sound + sound[:-2] + b', "note": "\xe9"}\n', "a.jsonl"), skip_bad=True)
    base_model.filter(corpus, tmp_path / "b.jsonl", keep=LABELS[0])
    assert (tmp_path / "b.jsonl").read_bytes() == sound
    assert corpus.tally.skipped == {"broken row": 1}


def test_a_file_that_is_one_document(saved, tmp_path):
    for name, content in {"a/1": "één".encode(), "a/2": b"caf\xe9", "b/1": b"two"}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        saved(content, name)
    assert rows_of(tmp_path, skip_bad=True) == TWO


def test_utf16_still_stops(saved):
    with pytest.raises(HowdahError, match="--encoding"):
        rows_of(saved(FILES["a.txt"].encode("utf-16"), "a.txt"), skip_bad=True)
