from typing import Annotated

from howdah.cli.options import AsJson, ModelFile, load_to_score
from howdah.cli.parameters import Option
from howdah.cli.printing import console, print_result


def explain(
    model_file: ModelFile,
    text: Annotated[str, Option(help="The text to explain.")],
    words: Annotated[int, Option(metavar="N", min=1, help="Words to list on each side.")] = 8,
    as_json: AsJson = False,
) -> None:
    """Show the words for and against a text's label."""
    from howdah.reports.terminal import explanation_report

    explanation = load_to_score(model_file).explain(text)
    if as_json:
        print_result(explanation.summary())
    else:
        console().print(*explanation_report(explanation, words), sep="\n")
