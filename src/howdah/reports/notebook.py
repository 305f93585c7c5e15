"""What a notebook shows. Jinja is imported only once one asks."""

from dataclasses import dataclass

from howdah.core.state import State
from howdah.operations.explain import Explanation
from howdah.operations.inspect import strongest_terms
from howdah.reports.summary import describe

LABELS_SHOWN, WORDS_SHOWN = 30, 6


@dataclass(frozen=True)
class ShownExplanation(Explanation):
    def _repr_html_(self) -> str:
        return _render("explanation_summary", self)


def model_html(state: State) -> str:
    return _render("model_summary", state, list(describe(state)), strongest_terms(state, WORDS_SHOWN), LABELS_SHOWN)


def _render(macro: str, *arguments: object) -> str:
    from howdah.reports.html import template

    return str(getattr(template("notebook.html").module, macro)(*arguments))
