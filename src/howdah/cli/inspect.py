from typing import Annotated

import howdah
from howdah.cli.options import AsJson, ModelFile
from howdah.cli.parameters import Option
from howdah.cli.printing import console, print_lines
from howdah.output import json_line, printable
from howdah.settings import flag

DUMP_COLUMNS = ("kind", "label", "term", "value")


def inspect(
    model_file: ModelFile,
    dump: Annotated[bool, Option("--dump", help="Print every weight and total, a line each.")] = False,
    words: Annotated[int, Option(metavar="N", min=1, help="Words to show for each label.")] = 10,
    as_json: AsJson = False,
) -> None:
    """Show a model's settings, its labels and their strongest words."""
    from howdah.model.model import state_of
    from howdah.operations.inspect import dump as rows_of
    from howdah.reports.summary import describe_scoring
    from howdah.reports.terminal import plain, table

    model = howdah.load(model_file)
    if dump and as_json:
        print_lines(json_line(dict(zip(DUMP_COLUMNS, row, strict=True))) for row in rows_of(state_of(model)))
        return
    if dump:
        print_lines(["\t".join(DUMP_COLUMNS)])
        print_lines(
            "\t".join("" if cell is None else printable(cell) for cell in row) for row in rows_of(state_of(model))
        )
        return
    summary = model.summary()
    strongest = model.strongest_words(words)
    if as_json:
        print_lines([json_line({**summary, "strongest_words": strongest})])
        return
    labels = table("label", "documents", "strongest words", numeric=range(1, 2))
    for (label, terms), documents in zip(strongest.items(), state_of(model).counts.label_documents, strict=True):
        labels.add_row(plain(label), f"{documents:,}", plain(", ".join(terms)))
    given = [*summary["settings"].items(), *(("field", field) for field in model.settings.fields)]
    settings = (
        flag(name) + f" {printable(value)}" * (value is not True) for name, value in given if value and name != "fields"
    )
    print_lines(
        [*map(printable, model.describe()), describe_scoring(state_of(model)), f"Settings: {' '.join(settings)}"]
    )
    console().print("", labels)
