from pathlib import Path
from typing import Annotated

import howdah
from howdah.cli.options import AsJson, FieldColumns, Inputs, MultiLabel, Reading, Threads
from howdah.cli.parameters import Option
from howdah.cli.printing import print_lines
from howdah.cli.progress import progress, say
from howdah.output import json_line, printable
from howdah.settings import TokenizerName

SHOWN_CHARACTERS = 200


def suggest(
    inputs: Inputs,
    reading: Reading,
    count: Annotated[int, Option(metavar="N", help="Rows to choose.")] = 50,
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", metavar="FILE", use="written", help="Write a sheet to fill in: .xlsx, .csv and so on."
        ),
    ] = None,
    encoder: Annotated[
        str | None,
        Option(metavar="NAME", use="read", help="Go by meaning too, with an encoder from the hub or a folder."),
    ] = None,
    multi_label: MultiLabel = False,
    fields: FieldColumns = None,
    tokenizer: Annotated[TokenizerName, Option(help="How text is cut into words.")] = "unicode",
    threads: Threads = None,
    as_json: AsJson = False,
) -> None:
    """Choose the rows that are most worth labelling next."""
    from howdah.documents.labels import as_text
    from howdah.operations.suggest.results import check_sheet_path

    corpus = reading.open(inputs, output)
    if output:
        check_sheet_path(output)
    with progress("Choosing", corpus):
        result = howdah.suggest(
            corpus,
            count=count,
            multi_label=multi_label,
            tokenizer=tokenizer,
            encoder=encoder,
            fields=fields or (),
            threads=threads,
        )
    say(f"Picked {len(result):,} rows. Labelled so far: {result.labelled:,}.")
    if len(result) < count:
        say("There are no more, except for near-copies of these or of earlier ones.")
    if output:
        result.save(output)
        say(f"Wrote {printable(output)}. Fill in its column 'label'. Then train on it, with the input as --unlabelled.")
    if as_json:
        print_lines(map(json_line, result.rows()))
    elif not output:
        for row in result:
            guess = ("", "") if row.suggested is None else (as_text(row.suggested), f"{row.probability:.3f}")
            cells = str(row.id), *guess, " ".join(row.text[:SHOWN_CHARACTERS].split())
            print_lines(["\t".join(map(printable, cells))])
