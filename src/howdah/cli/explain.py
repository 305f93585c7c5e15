from typing import Annotated

from howdah.cli.options import AsJson, ModelFile, load_to_score
from howdah.cli.parameters import Option
from howdah.cli.printing import console, print_result
from howdah.errors import HowdahError, listed, quoted


def explain(
    model_file: ModelFile,
    text: Annotated[str, Option(help="The text to explain.")],
    fields: Annotated[
        list[str] | None, Option("--field", metavar="NAME=VALUE", help="One of the text's fields. Repeat it.")
    ] = None,
    words: Annotated[int, Option(metavar="N", min=1, help="Words to list on each side.")] = 8,
    as_json: AsJson = False,
) -> None:
    """Show the words for and against a text's label."""
    from howdah.documents.usual_names import simplified
    from howdah.model.model import state_of
    from howdah.reports.terminal import explanation_report

    model = load_to_score(model_file)
    record = {field.name: "" for field in state_of(model).features.fields}
    names = {simplified(name): name for name in record}
    for name, is_pair, value in (field.partition("=") for field in fields or ()):
        if not is_pair:
            raise HowdahError(f"--field takes NAME=VALUE, and {quoted(name)} has no equals sign.")
        if simplified(name) not in names:
            raise HowdahError(f"The model has no field {quoted(name)}. Its fields are: {listed(record) or 'none'}.")
        record[names[simplified(name)]] = value
    explanation = model.explain(record | {"text": text} if fields else text)
    if as_json:
        print_result(explanation.summary())
    else:
        console().print(*explanation_report(explanation, words), sep="\n")
