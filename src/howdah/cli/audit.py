from pathlib import Path
from typing import Annotated

import howdah
from howdah.cli.options import AsJson, Inputs, Learning, Memory, Reading, Threads
from howdah.cli.parameters import Option
from howdah.cli.printing import console, print_lines
from howdah.cli.progress import progress, say
from howdah.output import json_line, printable


def audit(
    inputs: Inputs,
    learning: Learning,
    reading: Reading,
    top: Annotated[int, Option(metavar="N", help="Suspects to list.")] = 20,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", use="written", help="Write them as .xlsx, .csv and so on."),
    ] = None,
    threads: Threads = None,
    memory: Memory = None,
    as_json: AsJson = False,
) -> None:
    """List the documents whose labels are most likely wrong."""
    from howdah.corpus.writers.tables import SHEET_SUFFIXES, checked_suffix
    from howdah.reports.terminal import audit_report

    corpus = reading.open(inputs, output)
    if output:
        checked_suffix(output, SHEET_SUFFIXES)
    with progress("Auditing", corpus):
        result = howdah.audit(corpus, top=top, threads=threads, memory=memory, **vars(learning))
    if output:
        result.save(output)
        say(f"Wrote {len(result.suspects):,} suspects to {printable(output)}.")
        if result.has_rows:
            say("Put an x under 'accept' where the suggestion is right. Then `howdah apply` carries those back.")
    if as_json:
        print_lines(map(json_line, result.rows()))
        if result.conflicts:
            say(f"Found {len(result.conflicts):,} texts with more than one label. Leave out --json to list them.")
    else:
        for part in audit_report(result, top):
            console().print(part)
