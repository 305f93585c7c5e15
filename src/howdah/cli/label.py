from pathlib import Path
from typing import Annotated

from howdah.cli import Interrupted
from howdah.cli.options import FieldColumns, Inputs, MultiLabel, Reading, Threads
from howdah.cli.parameters import Option
from howdah.cli.progress import report, say
from howdah.machine import command_line
from howdah.output import printable
from howdah.parallel import thread_count
from howdah.settings import Settings, TokenizerName


def label(
    inputs: Inputs,
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE", use="written", help="The CSV file in which answers are saved.")
    ],
    reading: Reading,
    labels: Annotated[str, Option(metavar="A,B,C", help="Some labels to start with.", show_default="none")] = "",
    multi_label: MultiLabel = False,
    fields: FieldColumns = None,
    tokenizer: Annotated[TokenizerName, Option(help="How text is cut into words.")] = "unicode",
    port: Annotated[int, Option(metavar="N", help="The port to listen on.", show_default="any free one")] = 0,
    browser: Annotated[bool, Option("--browser/--no-browser", help="Open the page, where there is a screen.")] = True,
    threads: Threads = None,
) -> None:
    """Label texts in your browser, while a model learns from each answer."""
    from howdah.serve.labelling.running import serving, until_interrupted

    corpus = reading.open(inputs)
    settings = Settings(tokenizer=tokenizer, multi_label=multi_label, fields=fields or ())
    names = [name for name in labels.split(",") if name.strip()]
    with serving(corpus, output, names, settings, port, browser, thread_count(threads)) as (session, _):
        try:
            report(corpus)
            say(f"Each answer is saved in {printable(output)} at once. Ctrl-C stops it, and the same command goes on.")
            until_interrupted()
        except Interrupted:
            sizes = [len(record.labels) for record in session.records.values() if record.labels is not None]
    labelled = len(sizes)
    has_several = any(size != 1 for size in sizes)
    pool = (part for path in inputs or () for part in ("--unlabelled", path))
    flags = (part for field in settings.fields for part in ("--field", field))
    command = ["howdah", "train", str(output), *pool, *flags, *["--multi-label"] * has_several, "-o", "model.howdah"]
    options = "" if reading == Reading(from_=reading.from_) else ", with the same reading options"
    say(f"Stopped, with {labelled:,} labelled. To make a model, run this{options}: {printable(command_line(command))}")
