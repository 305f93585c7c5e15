"""Advice on the content of one file."""

import gzip

import pytest

import howdah
from tests.advice.messages import cases, says
from tests.samples import rows_of, texts_of

TWO = [("a", "one"), ("b", "two")]
MULTI = {"multi_label": True}
LIST = [(["fruit", "red"], "apple")]
STRAY = 'a\t"refund\nb\tlate\nb\t15"\na\tcard\n'
SPARK = 'text,label\n"he said \\"hi\\" to me",a\n"it is 5\\" long, ok",b\nC:\\dir,b\n'
ONE_HOT = "text,urgent,billing\nrefund now,1,1\nold invoice,0,1\nserver down,TRUE,no\nlater,,\n"
NESTED = '{"text":"saw","metadata":{"label":"tool"}}\n'
PLAIN = "text,label\none,a\ntwo,b\n"
LINES = '{"text":"one","label":"a"}\n{"text":"two","label":"b"}\n'
PROSE = "a long text " * 9 + "ends"

# The file, its content, the first options, what the message says, the cure, and the rows.
CASES = [
    ("a.txt", "Report\t\na\tone\n", {}, says("looks like a title"), {"header": False}, [("Report", ""), ("a", "one")]),
    (
        "a.csv",
        "fruit,apples\ntool,a saw, a drill\nfruit,figs, dates\n",
        {"label_column": 1, "text_column": 2},
        says("passes over such rows", detail="line 2: .*3 cells"),
        {"skip_bad": True},
        [("fruit", "apples")],
    ),
    (
        "a.csv",
        "apples,fruit\nsaws, drills,tool\n",
        {"label_column": 2, "text_column": 1},
        says("passes over such rows", detail="line 2: "),
        {"skip_bad": True},
        [("fruit", "apples")],
    ),
    (
        "a.csv",
        SPARK,
        {},
        says("Give --quotes backslash", detail="line 2: "),
        {"quotes": "backslash"},
        [("a", 'he said "hi" to me'), ("b", 'it is 5" long, ok'), ("b", "C:\\dir")],
    ),
    (
        "a.csv",
        'label,text\na,x\\"y\n',
        {},
        says("Give --quotes backslash", detail="--quotes csv"),
        {"quotes": "csv"},
        [("a", 'x\\"y')],
    ),
    (
        "a.tsv",
        'label\ttext\na\tx\\"y\n',
        {},
        says("Give --quotes backslash", detail="--quotes plain"),
        {"quotes": "plain"},
        [("a", 'x\\"y')],
    ),
    (
        "a.csv",
        'label,text\na,"Hi" she said\n',
        {},
        says("none ends it", detail="line 2: "),
        {"quotes": "plain"},
        [("a", '"Hi" she said')],
    ),
    (
        "a.csv",
        'label,text\na,one\nc,"open\nb,two\n',
        {},
        says("none ends it", "passes over such rows", detail="line 3: "),
        {"skip_bad": True},
        TWO,
    ),
    (
        "a.tsv",
        "label\ttext\n" + STRAY,
        {},
        says("each a whole row", detail="line 2: "),
        {"quotes": "plain"},
        [("a", '"refund'), ("b", "late"), ("b", '15"'), ("a", "card")],
    ),
    (
        "a.tsv",
        STRAY,
        {},
        says("each a whole row", detail="line 1: "),
        {"quotes": "csv"},
        [("a", "refund\nb\tlate\nb\t15"), ("a", "card")],
    ),
    (
        "a.txt",
        'a\t"one\nmore"\nb\ttwo\n',
        {},
        says("Mend the line", detail="line 2: "),
        {"quotes": "csv"},
        [("a", "one\nmore"), ("b", "two")],
    ),
    (
        "a.tsv",
        "a\tone\nb\ttwo\tmore\n",
        {},
        says("give --format tabbed"),
        {"format": "tabbed"},
        [("a", "one"), ("b", "two\tmore")],
    ),
    (
        "a.txt",
        "a\tone\nbroken\nb\ttwo\n",
        {},
        says("passes over such rows", detail="line 2: "),
        {"skip_bad": True},
        TWO,
    ),
    (
        "a.csv",
        "a;x, y\nb;z, w\n",
        {"label_column": 1, "text_column": 2},
        says("part every row alike"),
        {"separator": ";"},
        [("a", "x, y"), ("b", "z, w")],
    ),
    ("a.csv", "a,one\nb,two\n", {}, says("by number from 1"), {"label_column": 1, "text_column": 2}, TWO),
    ("a.txt", "a,one\nb,two\n", {}, says("by number from 1"), {"label_column": 1, "text_column": 2}, TWO),
    ("a.csv", "x,y\na,one\nb,two\n", {}, says("by name if"), {"label_column": "x", "text_column": "y"}, TWO),
    (
        "a.csv",
        "label,text\na,one\nb,two\n",
        {"label_column": 1, "text_column": 2},
        says("Give --header"),
        {"header": True},
        TWO,
    ),
    (
        "a.csv",
        "review,one\nb,two\n",
        {"label_column": 1, "text_column": 2},
        says("Give --header"),
        {"header": False},
        [("review", "one"), ("b", "two")],
    ),
    (
        "a.csv",
        "text,body,label\nx,one,a\n",
        {},
        says("cannot tell which column holds", detail="--text-column"),
        {"text_column": "body"},
        TWO[:1],
    ),
    (
        "a.csv",
        "text,label,class\none,a,x\n",
        {},
        says("cannot tell which column holds", detail="--label-column"),
        {"label_column": "label"},
        TWO[:1],
    ),
    (
        "a.csv",
        "id,label,probability,text,input_label\n0,x,0.9,one,a\n",
        {},
        says("a model's answers"),
        {"label_column": "input_label"},
        TWO[:1],
    ),
    (
        "a.txt",
        "".join(f"a rather long text {n}\tx\n" for n in range(4)),
        {},
        says("look swapped"),
        {"text_column": 1, "label_column": 2},
        [("x", f"a rather long text {n}") for n in range(4)],
    ),
    (
        "a.csv",
        "label,text\na,one\nA,two\n",
        {},
        says("--similar-labels keep"),
        {"similar_labels": "keep"},
        [("a", "one"), ("A", "two")],
    ),
    (
        "a.csv",
        "label,text\na,one\nA,two\n",
        {},
        says("--similar-labels merge"),
        {"similar_labels": "merge"},
        [("a", "one"), ("a", "two")],
    ),
    (
        "a.csv",
        "label,text\na|b,one\nb,two\n",
        {},
        says("looks like several", "Give --multi-label"),
        MULTI,
        [(["a", "b"], "one"), (["b"], "two")],
    ),
    (
        "a.csv",
        "label,text\na|b,one\nb,two\n",
        {},
        says("looks like several"),
        {"label_separator": "none"},
        [("a|b", "one"), ("b", "two")],
    ),
    ("a.csv", 'label,text\n"[fruit, red]",apple\n', {}, says("looks like several", "Give --multi-label"), MULTI, LIST),
    (
        "a.csv",
        'label,text\n"{""choices"":[""fruit"",""red""]}",apple\n',
        {},
        says("looks like several", "Give --multi-label"),
        MULTI,
        LIST,
    ),
    (
        "a.csv",
        "label,text\na#b,one\na,x\nb,y\n",
        MULTI,
        says("Give --label-separator {}", detail="'#'"),
        {"label_separator": "#"},
        [(["a", "b"], "one"), (["a"], "x"), (["b"], "y")],
    ),
    (
        "a.csv",
        'label,text\n"a, b|c",one\n',
        MULTI,
        says("Name the one that parts them"),
        {"label_separator": "|"},
        [(["a, b", "c"], "one")],
    ),
    (
        "a.txt",
        "__label__a,b one\n",
        {},
        says("Put a space after each label", "if this is one label"),
        {"label_separator": "none"},
        [("a,b", "one")],
    ),
    (
        "a.txt",
        "__label__red__label__tool a saw\n__label__a one\n",
        {},
        says("passes over such rows", detail="line 1: "),
        {"skip_bad": True},
        TWO[:1],
    ),
    (
        "a.csv",
        ONE_HOT,
        {"label_column": ["urgent", "billing"]},
        says("a document has several labels"),
        MULTI,
        [(["billing", "urgent"], "refund now"), (["billing"], "old invoice"), (["urgent"], "server down")],
    ),
    (
        "a.csv",
        "text,x,y\none,a,1\n",
        {"label_column": ["x", "y"]},
        says("just one column"),
        {"label_column": "x"},
        TWO[:1],
    ),
    (
        "a.jsonl",
        NESTED,
        {},
        says("Name a field in it", detail="--label-column: 'metadata.label'"),
        {"label_column": "metadata.label"},
        [("tool", "saw")],
    ),
    (
        "a.jsonl",
        '{"text":"one","label":"a"}\n' * 3000 + '{"body":"two","label":"b"}\n',
        {},
        says("--text-column for each", detail="line 3,001: .*'body'"),
        {"text_column": ["text", "body"]},
        [("a", "one ")] * 3000 + [("b", " two")],
    ),
    (
        "a.jsonl",
        '{"text":"one","label":"a"}\n{"text":\n[]\n{"text":"two","label":"b"}\n',
        {},
        says("passes over such rows", detail="line 2: "),
        {"skip_bad": True},
        TWO,
    ),
    (
        "a.json",
        '[{"text":"one",\n"label":"a"},\n7,\n{"text":"two","label":"b"}]',
        {},
        says("passes over such rows", detail="line 3: "),
        {"skip_bad": True},
        TWO,
    ),
    (
        "a.csv",
        "label,text\na,café\n".encode("cp1252"),
        {},
        says("Name the file's encoding"),
        {"encoding": "cp1252"},
        [("a", "café")],
    ),
    ("a.csv", PLAIN.encode("utf-16"), {}, says("Name the file's encoding"), {"encoding": "utf-16"}, TWO),
    ("a.csv", PLAIN, {"encoding": "western"}, says("is not known. Try"), {"encoding": "latin-1"}, TWO),
    (
        "a.csv",
        PLAIN,
        {"text_column": "body"},
        says("Give a number from 1"),
        {"text_column": 1, "label_column": "label"},
        TWO,
    ),
    ("a.csv", PLAIN, {"text_column": "body"}, says("Give a number from 1"), {"text_column": "text"}, TWO),
    ("a.txt", "__label__a one\n", {"text_column": "body"}, says("is no table"), {"text_column": None}, TWO[:1]),
    (
        "a.csv",
        f"title,story,label\nHi,{PROSE},a\n",
        {},
        says("is much longer"),
        {"text_column": ["title", "story"]},
        [("a", f"Hi {PROSE}")],
    ),
    (
        "a.txt",
        "x" * 1001 + "\ta\n",
        {},
        says("If it is the text, set"),
        {"text_column": 1, "label_column": 2},
        [("a", "x" * 1001)],
    ),
    (
        "a.jsonl",
        '{"text":[1],"words":"one","label":"a"}',
        {},
        says("Choose another with"),
        {"text_column": "words"},
        TWO[:1],
    ),
]


@cases("name, content, options, refusal, cure, rows", CASES)
def test_an_option_cures_it(saved, name, content, options, refusal, cure, rows):
    path = saved(content, name)
    with refusal:
        rows_of(path, **options)
    assert rows_of(path, **options | cure) == rows


@cases(
    "name, content, refusal, mended",
    [
        ("a.txt", "TOOL steel saw\nFRUIT a ripe, red apple\n", says("Put a tab after each label"), "a\tone\nb\ttwo\n"),
        (
            "a.txt",
            "__label__fruit,apples are sweet\n",
            says("space after each label"),
            "__label__a one\ntwo __label__b\n",
        ),
        ("a.csv", "label,text\na,one, more\n", says("needs quotes"), 'label,text\na,"one"\nb,two\n'),
        (
            "a.csv",
            "label,text\na,one\nTotal: 1\n",
            says("needs quotes", detail="line 3: this row has 1 cells"),
            "label,text\na,one\nb,two\n",
        ),
        ("a.feather", "ARROW1", says("Save it as CSV, JSON", detail="feather file"), None),
        ("a.yml", "- text: one\n  label: a\n", says("Save it as CSV, JSON", detail="YAML"), None),
        ("a", "- text: one\n  label: a\n", says("Save it as CSV, JSON", detail="YAML"), PLAIN),
        ("a", "% x\n@RELATION r\n@data\n'one',a\n", says("Save it as CSV, JSON", detail="ARFF"), PLAIN),
        (
            "a.jsonl",
            '{"text":"red","label":[[0,3,"COLOR"]]}',
            says("spans inside a text"),
            '{"text":"one","label":["a"]}\n{"text":"two","label":"b"}',
        ),
        ("a.txt", "Report\t\na\tone\n", says("looks like a title"), "a\tone\nb\ttwo\n"),
        ("a.txt", "a\tone\nb two\n", says("Mend the line"), "a\tone\nb\ttwo\n"),
        ("a.csv", 'text,label\n"one,a\ntwo,b\n', says("none ends it"), PLAIN),
        (
            "a.csv",
            "label,text\n" + "a,one,\n" * 20_000 + "b,two, more\n",
            says("beyond the last column"),
            'label,text\na,one,\nb,"two",\n',
        ),
        (
            "a.json",
            '[{"text":"one","label":"a"}',
            says("not a whole JSON array: {}. Mend it"),
            f"[{','.join(LINES.split())}]",
        ),
        ("a.jsonl", LINES + "{no\n", says("Mend or remove it"), LINES),
        ("a.xlsx", "no workbook", says("Save it again, or as CSV"), None),
        ("a.csv.gz", gzip.compress(PLAIN.encode())[:-9], says("is damaged or cut off"), gzip.compress(PLAIN.encode())),
    ],
)
def test_mending_the_file_cures_it(saved, name, content, refusal, mended):
    with refusal:
        rows_of(saved(content, name))
    assert rows_of(saved(mended, name) if mended else saved(PLAIN)) == TWO


@pytest.mark.parametrize("mended", ["fruit|red", '"[""fruit"", ""red""]"'])
def test_a_list_of_labels_is_written_in_one_of_two_ways(saved, mended):
    with says("Write them as a|b"):
        rows_of(saved("text,label\napple,[[fruit]]\n"), **MULTI)
    assert rows_of(saved(f"text,label\napple,{mended}\n"), **MULTI) == LIST


def test_a_first_line_that_may_be_a_header(saved):
    path = saved("day,text\nMay,one\n", "piped")
    with says("--format csv or --format lines"):
        texts_of(path)
    assert (texts_of(path, format="csv"), texts_of(path, format="lines")) == (["one"], ["day,text", "May,one"])


def test_lines_in_a_file_that_is_called_csv(saved):
    path = saved("well, one\nso, two\n")
    with says("If each line is one text"):
        texts_of(path)
    assert texts_of(path, format="lines") == ["well, one", "so, two"]


def test_multi_label_needs_a_row_of_two_labels(saved):
    path = saved("label,text\nfruit#red,one\nred#fruit,two\n")
    with says("Leave out --multi-label"):
        howdah.train(howdah.read(path), multi_label=True)
    assert howdah.train(howdah.read(path, label_separator="#"), multi_label=True).labels == ["fruit", "red"]
    assert len(howdah.train(howdah.read(path)).labels) == 2
