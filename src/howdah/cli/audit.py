from typing import Annotated

import howdah
from howdah.cli.options import AsJson, Inputs, Learning, Memory, Reading, Threads
from howdah.cli.parameters import Option
from howdah.cli.printing import console, print_lines
from howdah.cli.progress import progress, say
from howdah.output import json_line


def audit(
    inputs: Inputs,
    learning: Learning,
    reading: Reading,
    top: Annotated[int, Option(metavar="N", help="Suspects to list.")] = 20,
    threads: Threads = None,
    memory: Memory = None,
    as_json: AsJson = False,
) -> None:
    """List the documents whose labels are most likely wrong."""
    from howdah.reports.terminal import audit_report

    corpus = reading.open(inputs)
    with progress("Auditing", corpus):
        result = howdah.audit(corpus, top=top, threads=threads, memory=memory, **vars(learning))
    if as_json:
        print_lines(map(json_line, result.rows()))
        if result.conflicts:
            say(f"Found {len(result.conflicts):,} texts with more than one label. Leave out --json to list them.")
    else:
        for part in audit_report(result, top):
            console().print(part)
