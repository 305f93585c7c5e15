"""Every piece of advice in the source is followed by some test, or is listed here with the reason why not."""

import ast

import pytest

from howdah.refusals import REFUSALS
from tests.advice.messages import is_advice, says, source_of, source_strings
from tests.samples import ROOT

NOT_FOLLOWED = {
    "this Howdah reads up to": "There is no later release to upgrade to.",
    "cuts words by tables of version": "The same.",
    "pip install": "A test installs nothing.",
    "Delete the model instead": "Howdah has no part in that.",
    "Read a text before you change its label": "The same.",
    "Out of memory. In training": "Where memory runs out depends on the machine.",
    "Spark's JVM ran out of memory": "The same.",
    "Close it there": "Only Windows says so, where test_platforms.py follows it.",
    "An executor cannot see": "All executors on one machine see the same files.",
}
NO_ADVICE = ["Read {} documents, and kept", "Split {} files into", "howdah %(version)s"]  # they only look like orders


def followed():
    """The source strings that the tests name with `says`."""
    files = [*(ROOT / "tests/advice").glob("test_*.py"), ROOT / "tests/spark/test_advice.py"]
    files.append(ROOT / "tests/labelling/test_requests.py")
    nodes = (
        node for path in files if path.name != "test_completeness.py" for node in ast.walk(ast.parse(path.read_text()))
    )
    calls = (node for node in nodes if isinstance(node, ast.Call) and ast.unparse(node.func) == "says")
    return {source_of(argument.value) for call in calls for argument in call.args}


def test_all_advice_is_followed():
    advice = {*filter(is_advice, source_strings()), *(refusal.cure for refusal in REFUSALS)}
    left = advice - followed() - set(map(source_of, [*NOT_FOLLOWED, *NO_ADVICE]))
    assert not left, "\n".join(sorted(f"{source_strings()[string]}: {string}" for string in left))


def test_nothing_is_listed_without_need():
    listed = set(map(source_of, [*NOT_FOLLOWED, *NO_ADVICE]))
    assert listed <= set(filter(is_advice, source_strings())) - followed()


@pytest.mark.parametrize(
    "message",
    ["{} is wet. Wring it out.", "It is wet: give it time.", "It is wet. --dry helps.", "`howdah dry` helps."],
)
def test_new_advice_is_noticed(message):
    assert is_advice(message)


def test_a_case_fails_on_another_message():
    with pytest.raises(AssertionError):
        says("Create it first").check("There is no model m. Create it first.")
