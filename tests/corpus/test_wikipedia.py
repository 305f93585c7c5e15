import bz2
import random
from collections import Counter
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import mwparserfromhell
import pytest

import howdah
from howdah import HowdahError
from howdah.documents.corpus import Request
from howdah.kernels.wikitext import strip
from tests.samples import rows_of, words

OTTERS = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">
<page><title>Blank</title><ns>0</ns><revision><text bytes="0"/></revision></page>
<page><title>Otters</title><ns>0</ns><redirect title="Otter"/>
<revision><text>#REDIRECT [[Otter]]</text></revision></page>
<page><title>Talk:Otter</title><ns>1</ns><revision><text>Rename? [[Category:Zoology]]</text></revision></page>
<page><title>Otter</title><ns>0</ns><revision>
<text>{{box|a={{b}}}}Otters eat [[Fish|trout]] &amp; crabs. [[category:Zoology|O]]</text></revision></page>
</mediawiki>"""


def dump(folder, *texts, siteinfo=""):
    pages = (
        f"<page><title>P{i}</title><revision><text>{escape(t)}</text></revision></page>" for i, t in enumerate(texts)
    )
    (folder / "dump.xml").write_text(f"<mediawiki>{siteinfo}{''.join(pages)}</mediawiki>", encoding="utf-8")
    return folder / "dump.xml"


def stripped(markup):
    text, categories = strip(markup.encode(), b"category|", b"file|")
    return " ".join(text.decode().split()), [category.decode() for category in categories]


def test_a_dump_in_two_streams(tmp_path):
    (path := tmp_path / "dump.xml.bz2").write_bytes(
        bz2.compress(OTTERS[:300].encode()) + bz2.compress(OTTERS[300:].encode())
    )
    corpus = howdah.read(path, categories=["Zoology"])
    (batch,) = corpus.batches()
    assert [column.to_pylist() for column in (batch.ids, batch.labels, batch.texts)] == [
        ["Otter"],
        ["Zoology"],
        ["Otters eat trout & crabs."],
    ]
    assert corpus.tally.skipped == {"empty page": 1, "redirect": 1, "not an article": 1}
    with pytest.raises(HowdahError, match="--categories"):
        rows_of(path)


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("== A ==\n* '''b''' ''c'' [[d]]s [[e|f]] __NOTOC__", "A b c ds f"),
        ("a<ref name=x>{{cite|b}} c</ref><ref name=y/> d<!-- [[Category:X]] --> e<br/>f", "a d e f"),
        ("[[File:x.jpg|thumb|An [[otter|old otter]] swims]][[File:y.png|20px]]b", "An old otter swims b"),
        ("[http://example.org/a the site] [[de:Otter]] [[:Category:X]]", "the site"),
        ('{| class="x"\n|-\n! a !! b\n|-\n| style="y" | c || d\n|}\ne', "a b c d e"),
        ("<nowiki>[[Category:X]]</nowiki> a<b and c>d", "[[Category:X]] a<b and c>d"),
        ("L''''armonium'''", "L'armonium"),
        ("{{never closed [[a", "never closed a"),
    ],
)
def test_markup(markup, text):
    assert stripped(markup) == (text, [])


def test_stripping_never_grows_a_text_and_survives_any_nesting():
    marks = [
        "{{",
        "}}",
        "[[",
        "]]",
        "[[File:",
        "|",
        "<ref>",
        "</ref>",
        "<nowiki>",
        "<!--",
        "<a ",
        "\n{|",
        "__A",
        "[http",
    ]
    chance = random.Random(0)
    for markup in [*(mark * 200_000 for mark in marks), *("".join(chance.choices(marks, k=30)) for _ in range(3000))]:
        assert len(strip(markup.encode(), b"category|", b"file|")[0]) <= len(markup)


def test_the_first_and_longest_match_is_the_label(tmp_path):
    path = dump(
        tmp_path,
        "a [[Category:Rivers of papua_New Guinea]] [[Category:Niger]]",
        "b [[Category:Nigeria]]",
        "c [[ CATEGORY : niger |Guinea]]",
        "d [[Category:日本の歴史]]",
    )
    names = ["Guinea", "NIGER", "Papua New Guinea", "日本"]
    corpus = howdah.read(path, categories=names)
    assert rows_of(path, categories=names) == [("Papua New Guinea", "a"), ("NIGER", "c"), ("日本", "d")]
    list(corpus.batches())
    assert list(corpus.tally.notes.values()) == [1]
    assert rows_of(path, categories=names, exact_categories=True) == [("NIGER", "a"), ("NIGER", "c")]


def test_the_category_namespace_in_another_language(tmp_path):
    siteinfo = '<siteinfo><namespaces><namespace key="14">Κατηγορία</namespace></namespaces></siteinfo>'
    path = dump(tmp_path, "a [[κατηγορία:Ζώα]]", "b [[Category:Ζώα]]", siteinfo=siteinfo)
    assert rows_of(path, categories=["ζώα"]) == [("ζώα", "a"), ("ζώα", "b")]


def test_entities_are_not_expanded(tmp_path):
    (path := tmp_path / "bomb.xml").write_text('<?xml version="1.0"?><!DOCTYPE a [<!ENTITY b "c">]><mediawiki/>')
    with pytest.raises(HowdahError, match="DOCTYPE"):
        rows_of(path, categories=["x"])


@pytest.mark.parametrize(
    ("name", "categories"),
    [
        ("enwiki-excerpt-multistream.xml.bz2", ["births", "history", "science"]),
        ("itwiki-excerpt.xml.gz", ["nati", "storia", "musica", "comuni"]),
        ("el-excerpt.xml.bz2", ["Έλληνες", "Ελλάδας", "χώρες"]),
    ],
)
def test_real_dumps_train_and_test(data, name, categories):
    corpus = howdah.read(data / "wikipedia" / name, categories=categories)
    assert howdah.train(corpus).evaluate(corpus).accuracy > 0.8


def test_a_cut_off_dump_says_where_it_stops(data, base_model):
    with pytest.raises(HowdahError, match=r"line [\d,]+: the XML is cut off.* the page '"):
        base_model.predict(howdah.read(data / "wikipedia/jawiki-cut-off.xml.bz2"))


def test_the_words_are_those_that_a_full_parser_finds(data):
    path = data / "wikipedia/enwiki-excerpt-multistream.xml.bz2"
    batch = next(howdah.read(path).batches(Request(labelled=False)))
    with bz2.open(path) as file:
        markup = {p.findtext("{*}title"): p.findtext(".//{*}text") for p in ElementTree.parse(file).iterfind("{*}page")}
    ours, theirs = Counter(), Counter()
    for title, text in zip(batch.ids.to_pylist(), batch.texts.to_pylist(), strict=True):
        code = mwparserfromhell.parse(markup[title].replace("''", ""))
        for tag in code.filter_tags(matches=lambda tag: tag.tag == "ref"):
            tag.contents = ""
        ours.update(words(text))
        theirs.update(words(code.strip_code()))
    # The parser runs the lines of a table cell together, and keeps picture options and categories.
    assert (ours & theirs).total() > 0.98 * ours.total()
    assert (ours & theirs).total() > 0.95 * theirs.total()


def test_chinese_names_work_where_the_siteinfo_says_category(tmp_path):
    siteinfo = '<siteinfo><namespaces><namespace key="14">Category</namespace></namespaces></siteinfo>'
    path = dump(tmp_path, "a [[分类:历史]]", "b [[分類:科学家]]", siteinfo=siteinfo)
    assert rows_of(path, categories=["历史", "科学家"]) == [("历史", "a"), ("科学家", "b")]
