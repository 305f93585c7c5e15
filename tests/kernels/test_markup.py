import re

from hypothesis import example, given
from hypothesis import strategies as st

from howdah.kernels.markup import TagNames, tidied, with_blocks_on_lines

PIECES = ["<", "</", ">", "/", " ", "\r\n", "p", "P", "h1", "b", "figcaption", "x", "股", "😡", "<p>", "</p>", "<b "]
BLOCKS, END = "(?:p|h1|figcaption)", r"(?=[\s/>])"


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
@example("<P class='a\nb'>one</p><b>two</b><figcaptions>")
@example("<b>" * 99)  # grows the most
def test_blocks_get_line_ends_as_regular_expressions_would_put_them(markup):
    expected = re.sub(f"(?ai)(</?)(?=b{END})", r"\1inline-", re.sub("[\r\n]", " ", markup))
    expected = re.sub(f"(?ai)<{BLOCKS}{END}[^<>]*>", "\\g<0>\n", expected)
    expected = re.sub(f"(?ai)(?=</{BLOCKS}{END})", "\n", expected)
    found = with_blocks_on_lines(markup.encode(), TagNames(["p", "h1", "figcaption"]), TagNames(["b"]), b"inline-")
    assert found.decode() == expected


@given(st.text("ab股😡 \n\t\xa0\u2028\x1c"))
def test_tidying_is_splitting_and_joining(text):
    assert tidied(text) == "\n".join(" ".join(line.split()) for line in text.split("\n") if line.strip())
