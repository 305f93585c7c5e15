"""Finds the advice in the source, and ties each test to the piece of it that the test follows."""

import ast
import re
from functools import cache

import pytest

from howdah import HowdahError
from tests.samples import ROOT

HOLE = "{}"  # where a value goes
# A sentence is taken for an order unless it starts like a statement, so advice with a new verb is not missed.
STATEMENT = (
    "A|All|Always|An|Another|At|Beside|By|Cannot|Cells|Each|Expect|Found|From|Howdah|If|In|It|Its|Labels|Lines|Mahout|"
    r"Mostly|No|Not|Nothing|On|One|Only|Parquet|Several|Some|Spark|Texts|That|The|There|This|To|Took|Where|With|Wrote|"
    r"\w{3,}(ed|ing)"
)
ORDER = rf"(^|\. )(?!({STATEMENT})\b)[A-Z][a-z]+ "
ORDER_IN_A_CLAUSE = r"([,;:]|\bor) (add|give|import|leave|name|run|set|train|unpack|use)\b"
NAMES_A_CURE = r"(`|^|: )howdah( |$)(?<!^howdah)|(^ |^, |\. )[^.]*--[a-z]|needs quotes|more --"


def strings_in(tree):
    """But for docstrings and help."""
    if isinstance(tree, ast.JoinedStr):
        yield "".join(part.value if isinstance(part, ast.Constant) else HOLE for part in tree.values)
    elif isinstance(tree, ast.Constant) and isinstance(tree.value, str):
        yield tree.value
    is_docstring = isinstance(tree, ast.Expr) and isinstance(tree.value, ast.Constant)
    if not is_docstring and not (isinstance(tree, ast.keyword) and tree.arg == "help"):
        for child in ast.iter_child_nodes(tree):
            if not (isinstance(tree, ast.JoinedStr) and isinstance(child, ast.Constant)):
                yield from strings_in(child)


def is_advice(string):
    is_order = re.search(r"\.( |$)| --", string) and re.search(ORDER, string)
    return bool(is_order or re.search(f"{ORDER_IN_A_CLAUSE}|{NAMES_A_CURE}", string))


@cache
def source_strings():
    """Each with a file that has it."""
    found = {}
    for path in sorted((ROOT / "src/howdah").rglob("*.py")):
        found |= dict.fromkeys(strings_in(ast.parse(path.read_text())), path.relative_to(ROOT).as_posix())
    for path in sorted((ROOT / "src/howdah").rglob("*.pyx")):
        for string in re.findall(r'HowdahError\(\s*f?"(.*)"', path.read_text()):
            found[re.sub(r"\{.*?\}", HOLE, string)] = path.relative_to(ROOT).as_posix()
    return found


def source_of(fragment):
    """The string of the source that is `fragment`, or else the only one that holds it."""
    found = [fragment] if fragment in source_strings() else [own for own in source_strings() if fragment in own]
    assert len(found) == 1, f"{fragment!r} is in {len(found)} of the source's strings: {found}"
    return found[0]


class says:
    """Expects a refusal that has the whole of each fragment's source string, and the pattern `detail`."""

    def __init__(self, *fragments, detail=""):
        self.fragments, self.detail = fragments, detail

    def check(self, message):
        for fragment in self.fragments:
            assert re.search(".*".join(map(re.escape, source_of(fragment).split(HOLE))), message, re.DOTALL), message
        assert re.search(self.detail, message), message

    def __enter__(self):
        return self

    def __exit__(self, kind, error, traceback):
        if error is None:
            pytest.fail(f"nothing was refused with {self.fragments}")
        if isinstance(error, HowdahError):
            self.check(str(error))
        return isinstance(error, HowdahError)


def cases(names, rows):
    """A table of tests, each named after its advice."""
    ids = [next(cell for cell in row if isinstance(cell, says)).fragments[0].strip() for row in rows]
    return pytest.mark.parametrize(names, rows, ids=ids)
