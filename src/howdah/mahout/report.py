"""An evaluation in the layout of Mahout's testclassifier."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from string import ascii_lowercase

from howdah.evaluation.evaluation import Evaluation
from howdah.mahout.layout import output_folder, write_part
from howdah.output import printable


def summary(evaluation: Evaluation) -> Iterator[str]:
    yield from _heading("Summary")
    total = evaluation.documents
    for name, count in [("Correctly", evaluation.correct), ("Incorrectly", total - evaluation.correct)]:
        percent = f"{100 * count / total:.4f}".rstrip("0").rstrip(".")
        yield f"{name + ' Classified Instances':<40}: {count:>10}\t{percent:>10}%"
    yield f"{'Total Classified Instances':<40}: {total:>10}"
    yield ""


def confusion_matrix(evaluation: Evaluation, default: str) -> Iterator[str]:
    yield from _heading("Confusion Matrix")
    labels = [*evaluation.labels, default]
    yield "".join(f"{_code(index):<5}\t" for index in range(len(labels))) + "<--Classified as"
    for index, (label, row) in enumerate(zip(labels, [*evaluation.confusion, [0] * len(labels)], strict=True)):
        yield "".join(f"{count:<5}\t" for count in row) + f" |  {sum(row):<6}\t{_code(index):<5} = {printable(label)}"
    yield f"Default Category: {printable(default)}: {len(labels) - 1}"
    yield ""


def write_counts(evaluation: Evaluation, default: str, folder: Path) -> None:
    """What a mapreduce test leaves beside the test folder."""
    counts: Counter[tuple[str, ...]] = Counter()
    for (truth, answer), count in evaluation.pairs.items():
        counts["__CT", str(truth), default if answer is None else str(answer)] += count
    with output_folder(folder, r"part-\d+|_SUCCESS|_logs/.*", "the output of an earlier test") as draft:
        write_part(draft, counts.items())


def _heading(title: str) -> list[str]:
    return ["=" * 55, title, "-" * 55]


def _code(index: int) -> str:
    return (_code(index // 26) if index >= 26 else "") + ascii_lowercase[index % 26]
