from pathlib import Path
from typing import Annotated

import howdah
from howdah.cli.options import AsJson, ExactCells, Reading
from howdah.cli.parameters import Argument, Option
from howdah.cli.printing import print_result
from howdah.cli.progress import progress


def apply(
    table: Annotated[str, Argument(metavar="TABLE", help="A CSV file or a workbook.")],
    sheets: Annotated[list[Path], Argument(metavar="SHEET...", help="What `audit` or `suggest` wrote, filled in.")],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", use="written", help="The table to write.")],
    reading: Reading,
    exact_cells: ExactCells = False,
    as_json: AsJson = False,
) -> None:
    """Carry accepted corrections and new labels back into a table."""
    corpus = reading.open([table], output)
    with progress("Applying", corpus):
        changed = howdah.apply(corpus, sheets, output, exact_cells=exact_cells)
    print_result({"changed": changed} if as_json else [f"Wrote {output}. Labels set: {changed:,}."])
