import unicodedata

import numpy as np
import pyarrow as pa
import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

import howdah
from howdah.kernels.bag import Bag
from howdah.kernels.texts import Texts
from tests import reference
from tests.samples import words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The U.S.A. isn't a_b 3.14", "the u s a isn t a b 3 14"),
        ("किताब पानी", "किताब पानी"),
        ("दिल दाल", "दिल दाल"),
        ("今天股票abc大涨", "今 天 股 票 abc 大 涨"),
        ("ฉันชอบกินข้าว", "ฉั น ช อ บ กิ น ข้ า ว"),
        ("C R 5", "c r 5"),
        ("so😡😡bad ❤️ 🇫🇷🇩🇪", "so 😡 😡 bad ❤ 🇫🇷 🇩🇪"),
        ("cafe\u0301 café ＲＥＦＵＮＤ", "café café refund"),
        ("STRASSE Straße ΟΔΟΣ οδος ﬁn", "strasse strasse οδοσ οδοσ fin"),
        ("ｶﾞｽ \u1112\u1161\u11ab국", "ガ ス 한국"),
        ("re\u00adfund a\u200bb\x00c", "refund ab c"),
        ("\u0301 ... ", ""),
    ],
)
def test_unicode_tokens(text, expected):
    assert words(text) == expected.split()


def test_whitespace_tokenizer_changes_nothing():
    assert words(" Ａb,  c\td\r\ne\u00a0f\x0c", "whitespace") == ["Ａb,", "c", "d", "e\u00a0f"]


TRICKY = "aeE1 .<=\n\u0301\u0323\u0338\u0308\u00ad\u200dßİǰﬁ½éЙиж水がｶﾞﾟกั้ำक़्ेো\u09c7\u09be\u1100\u1161\u11a8가ㅋ😡🏽🇫ﷺ"


@settings(max_examples=1500)
@given(st.lists(st.sampled_from([*TRICKY, "plain ASCII that fills A vector"]), max_size=14).map("".join))
def test_tokens_match_the_reference(text):
    assert words(text) == reference.tokens(text)


def test_every_character_folds_like_pythons_own_tables():
    characters = [chr(code) for code in range(0x20000) if unicodedata.category(chr(code)) not in ("Cn", "Cs", "Co")]
    # Which plain symbols count as pictures has changed between versions of Unicode.
    characters = regex.findall(r"(?V1)[^[\p{Extended_Pictographic}--\p{Emoji}]]", "".join(characters))
    found = Bag(2, 1).words(Texts.from_strings(f"x{character}" for character in characters))
    for character, tokens in zip(characters, found, strict=True):
        assert "".join(tokens) == "".join(reference.tokens(f"x{character}")), ascii(character)


def test_endless_marks_and_expansions_fit():
    assert "".join(words("a" + "\u0316" * 5000)) == "a" + "\u0316" * 5000
    assert words("ﷺ " * 5000) == reference.tokens("ﷺ") * 5000


def test_words_that_differ_in_one_byte_have_different_hashes():
    variants = ["a" * i + letter + "a" * j for i in range(40) for j in range(40) for letter in "bc"]
    assert len(set(Bag(2, 1).identify(Texts.from_strings(variants))[0])) == len(variants)


def test_a_slice_of_an_arrow_array_is_read_in_place():
    array = pa.array(["skip", "Two words", "", "end"])[1:3]
    assert Bag(2, 1).words(Texts.from_arrow(array)) == [["two", "words"], []]


def test_offsets_outside_the_data_are_refused():
    with pytest.raises(ValueError, match="offsets"):
        Texts(b"abc", np.array([0, 9]))


def test_a_document_past_the_limit_is_refused(base_model):
    with pytest.raises(howdah.HowdahError, match="limit"):
        base_model.predict(["a" * ((64 << 20) + 1)])
