"""Each refusal that names a cure is followed by that cure, which must work."""

import pytest

import howdah
from howdah.errors import HowdahError
from tests.samples import plant, rows_of, texts_of

TWO = [("a", "one"), ("b", "two")]
MULTI = {"multi_label": True}
LIST = [(["fruit", "red"], "apple")]
STRAY = 'a\t"refund\nb\tlate\nb\t15"\na\tcard\n'
SPARK = 'text,label\n"he said \\"hi\\" to me",a\n"it is 5\\" long, ok",b\nC:\\dir,b\n'
ONE_HOT = "text,urgent,billing\nrefund now,1,1\nold invoice,0,1\nserver down,TRUE,no\nlater,,\n"
NESTED = '{"text":"saw","metadata":{"label":"tool"}}\n'

# The file, its content, the first options, what the message says, the cure, and the rows.
CASES = [
    ("a.txt", "Report\t\na\tone\n", {}, "a title.*--no-header", {"header": False}, [("Report", ""), ("a", "one")]),
    (
        "a.csv",
        "fruit,apples\ntool,a saw, a drill\nfruit,figs, dates\n",
        {"label_column": 1, "text_column": 2},
        "line 2: .*3 cells.*--skip-bad",
        {"skip_bad": True},
        [("fruit", "apples")],
    ),
    (
        "a.csv",
        "apples,fruit\nsaws, drills,tool\n",
        {"label_column": 2, "text_column": 1},
        "line 2: .*--skip-bad",
        {"skip_bad": True},
        [("fruit", "apples")],
    ),
    (
        "a.csv",
        SPARK,
        {},
        "line 2: .*--quotes backslash",
        {"quotes": "backslash"},
        [("a", 'he said "hi" to me'), ("b", 'it is 5" long, ok'), ("b", "C:\\dir")],
    ),
    ("a.csv", 'label,text\na,x\\"y\n', {}, "--quotes csv", {"quotes": "csv"}, [("a", 'x\\"y')]),
    ("a.tsv", 'label\ttext\na\tx\\"y\n', {}, "--quotes plain", {"quotes": "plain"}, [("a", 'x\\"y')]),
    (
        "a.csv",
        'label,text\na,"Hi" she said\n',
        {},
        "line 2: .*--quotes plain",
        {"quotes": "plain"},
        [("a", '"Hi" she said')],
    ),
    ("a.csv", 'label,text\na,one\nc,"open\nb,two\n', {}, "line 3: a quote.*--skip-bad", {"skip_bad": True}, TWO),
    (
        "a.tsv",
        "label\ttext\n" + STRAY,
        {},
        "line 2: .*--quotes plain",
        {"quotes": "plain"},
        [("a", '"refund'), ("b", "late"), ("b", '15"'), ("a", "card")],
    ),
    ("a.tsv", STRAY, {}, "line 1: .*--quotes csv", {"quotes": "csv"}, [("a", "refund\nb\tlate\nb\t15"), ("a", "card")]),
    (
        "a.txt",
        'a\t"one\nmore"\nb\ttwo\n',
        {},
        "line 2: .*--quotes csv",
        {"quotes": "csv"},
        [("a", "one\nmore"), ("b", "two")],
    ),
    (
        "a.tsv",
        "a\tone\nb\ttwo\tmore\n",
        {},
        "--format tabbed",
        {"format": "tabbed"},
        [("a", "one"), ("b", "two\tmore")],
    ),
    ("a.txt", "a\tone\nbroken\nb\ttwo\n", {}, "line 2: .*--skip-bad", {"skip_bad": True}, TWO),
    (
        "a.csv",
        "a;x, y\nb;z, w\n",
        {"label_column": 1, "text_column": 2},
        "--separator",
        {"separator": ";"},
        [("a", "x, y"), ("b", "z, w")],
    ),
    ("a.csv", "a,one\nb,two\n", {}, "by number", {"label_column": 1, "text_column": 2}, TWO),
    ("a.txt", "a,one\nb,two\n", {}, "by number", {"label_column": 1, "text_column": 2}, TWO),
    ("a.csv", "x,y\na,one\nb,two\n", {}, "by name", {"label_column": "x", "text_column": "y"}, TWO),
    ("a.csv", "label,text\na,one\nb,two\n", {"label_column": 1, "text_column": 2}, "--header", {"header": True}, TWO),
    (
        "a.csv",
        "review,one\nb,two\n",
        {"label_column": 1, "text_column": 2},
        "--no-header",
        {"header": False},
        [("review", "one"), ("b", "two")],
    ),
    ("a.csv", "text,body,label\nx,one,a\n", {}, "--text-column", {"text_column": "body"}, TWO[:1]),
    ("a.csv", "text,label,class\none,a,x\n", {}, "--label-column", {"label_column": "label"}, TWO[:1]),
    (
        "a.csv",
        "id,label,probability,text,input_label\n0,x,0.9,one,a\n",
        {},
        "--label-column",
        {"label_column": "input_label"},
        TWO[:1],
    ),
    (
        "a.txt",
        "".join(f"a rather long text {n}\tx\n" for n in range(4)),
        {},
        "swapped.*1 and 2",
        {"text_column": 1, "label_column": 2},
        [("x", f"a rather long text {n}") for n in range(4)],
    ),
    (
        "a.csv",
        "label,text\na,one\nA,two\n",
        {},
        "--similar-labels keep",
        {"similar_labels": "keep"},
        [("a", "one"), ("A", "two")],
    ),
    (
        "a.csv",
        "label,text\na,one\nA,two\n",
        {},
        "--similar-labels merge",
        {"similar_labels": "merge"},
        [("a", "one"), ("a", "two")],
    ),
    ("a.csv", "label,text\na|b,one\nb,two\n", {}, "--multi-label", MULTI, [(["a", "b"], "one"), (["b"], "two")]),
    (
        "a.csv",
        "label,text\na|b,one\nb,two\n",
        {},
        "--label-separator none",
        {"label_separator": "none"},
        [("a|b", "one"), ("b", "two")],
    ),
    ("a.csv", 'label,text\n"[fruit, red]",apple\n', {}, "--multi-label", MULTI, LIST),
    ("a.csv", 'label,text\n"{""choices"":[""fruit"",""red""]}",apple\n', {}, "--multi-label", MULTI, LIST),
    (
        "a.csv",
        "label,text\na#b,one\na,x\nb,y\n",
        MULTI,
        "--label-separator '#'",
        {"label_separator": "#"},
        [(["a", "b"], "one"), (["a"], "x"), (["b"], "y")],
    ),
    (
        "a.csv",
        'label,text\n"a, b|c",one\n',
        MULTI,
        "--label-separator",
        {"label_separator": "|"},
        [(["a, b", "c"], "one")],
    ),
    (
        "a.txt",
        "__label__a,b one\n",
        {},
        "space after each.*--label-separator none",
        {"label_separator": "none"},
        [("a,b", "one")],
    ),
    (
        "a.txt",
        "__label__red__label__tool a saw\n__label__a one\n",
        {},
        "line 1: .*--skip-bad",
        {"skip_bad": True},
        TWO[:1],
    ),
    (
        "a.csv",
        ONE_HOT,
        {"label_column": ["urgent", "billing"]},
        "--multi-label",
        MULTI,
        [(["billing", "urgent"], "refund now"), (["billing"], "old invoice"), (["urgent"], "server down")],
    ),
    ("a.csv", "text,x,y\none,a,1\n", {"label_column": ["x", "y"]}, "just one column", {"label_column": "x"}, TWO[:1]),
    ("a.jsonl", NESTED, {}, "--label-column: 'metadata.label'", {"label_column": "metadata.label"}, [("tool", "saw")]),
    (
        "a.jsonl",
        '{"text":"one","label":"a"}\n' * 3000 + '{"body":"two","label":"b"}\n',
        {},
        "line 3,001: .*'body'.*--text-column for each",
        {"text_column": ["text", "body"]},
        [("a", "one ")] * 3000 + [("b", " two")],
    ),
    (
        "a.jsonl",
        '{"text":"one","label":"a"}\n{"text":\n[]\n{"text":"two","label":"b"}\n',
        {},
        "line 2: .*--skip-bad",
        {"skip_bad": True},
        TWO,
    ),
    (
        "a.json",
        '[{"text":"one",\n"label":"a"},\n7,\n{"text":"two","label":"b"}]',
        {},
        "line 3: .*--skip-bad",
        {"skip_bad": True},
        TWO,
    ),
]


@pytest.mark.parametrize(("name", "content", "options", "message", "cure", "rows"), CASES, ids=range(len(CASES)))
def test_an_option_cures_it(saved, name, content, options, message, cure, rows):
    path = saved(content, name)
    with pytest.raises(HowdahError, match=message):
        rows_of(path, **options)
    assert rows_of(path, **options | cure) == rows


@pytest.mark.parametrize(
    ("name", "content", "message", "mended"),
    [
        ("a.txt", "TOOL steel saw\nFRUIT a ripe, red apple\n", "Put a tab after each label", "a\tone\nb\ttwo\n"),
        ("a.txt", "__label__fruit,apples are sweet\n", "space after each label", "__label__a one\ntwo __label__b\n"),
        ("a.csv", "label,text\na,one, more\n", "needs quotes", 'label,text\na,"one"\nb,two\n'),
        ("a.csv", "label,text\na,one\nTotal: 1\n", "line 3: this row has 1 cells", "label,text\na,one\nb,two\n"),
        ("a.feather", "ARROW1", "feather file.*CSV", None),
        ("a.yml", "- text: one\n  label: a\n", "YAML.*CSV", None),
        ("a", "- text: one\n  label: a\n", "YAML.*CSV", "text,label\none,a\ntwo,b\n"),
        ("a", "% x\n@RELATION r\n@data\n'one',a\n", "ARFF.*CSV", "text,label\none,a\ntwo,b\n"),
        (
            "a.jsonl",
            '{"text":"red","label":[[0,3,"COLOR"]]}',
            "spans inside a text",
            '{"text":"one","label":["a"]}\n{"text":"two","label":"b"}',
        ),
    ],
)
def test_mending_the_file_cures_it(saved, name, content, message, mended):
    with pytest.raises(HowdahError, match=message):
        rows_of(saved(content, name))
    assert rows_of(saved(mended, name) if mended else saved("text,label\none,a\ntwo,b\n")) == TWO


@pytest.mark.parametrize(
    ("files", "inside"),
    [
        ({"a/0.jsonl": '{"text":"one","url":"x"}\n', "b/0.jsonl": '{"text":"two","url":"y"}\n'}, ""),
        ({"a/part-0": '{"text":"one"}\n{"text":"one"}\n', "b/part-0": '{"text":"two"}\n{"text":"two"}\n'}, ""),
        ({"a/cur/1700000000.1.x:2,S": "Subject: one\n\n", "b/new/1700000000.2.x": "Subject: two\n\n"}, "a"),
        ({"a/1.eml": "Subject: one\n\n", "b/1.eml": "Subject: two\n\n"}, "a/1.eml"),
        ({"a/1.txt": "one", "b/1.txt": "two"}, "a"),
        ({"a/1.txt": "one", "b/1.txt": "two"}, "a/1.txt"),
    ],
)
def test_from_cures_it(tmp_path, files, inside):
    with pytest.raises(HowdahError, match="--from LABEL=PATH"):
        rows_of(plant(tmp_path, files) / inside)
    assert sorted(set(rows_of(from_={label: tmp_path / label for label in "ab"}))) == TWO


def test_folders_that_look_like_parts_can_be_labels(tmp_path):
    with pytest.raises(HowdahError, match="--format folders"):
        rows_of(plant(tmp_path, {"train/1": "one", "test/1": "two"}))
    assert rows_of(tmp_path, format="folders") == [("test", "two"), ("train", "one")]


def test_a_first_line_that_may_be_a_header(saved):
    path = saved("day,text\nMay,one\n", "piped")
    with pytest.raises(HowdahError, match="--format csv or --format lines"):
        texts_of(path)
    assert (texts_of(path, format="csv"), texts_of(path, format="lines")) == (["one"], ["day,text", "May,one"])


def test_multi_label_needs_a_row_of_two_labels(saved):
    path = saved("label,text\nfruit#red,one\nred#fruit,two\n")
    with pytest.raises(HowdahError, match=r"two labels.*Leave out --multi-label.*--label-separator"):
        howdah.train(howdah.read(path), multi_label=True)
    assert howdah.train(howdah.read(path, label_separator="#"), multi_label=True).labels == ["fruit", "red"]
    assert len(howdah.train(howdah.read(path)).labels) == 2
