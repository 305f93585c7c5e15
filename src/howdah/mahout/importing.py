"""Reads a Mahout 0.4 to 0.6 model directory."""

from collections.abc import Iterator
from dataclasses import replace
from math import isfinite, sqrt
from pathlib import Path

import numpy as np
import pyarrow as pa
import xxhash

from howdah.arrays import Array, starts_of
from howdah.core.kinds import Kind
from howdah.core.state import State
from howdah.errors import HowdahError, quoted
from howdah.kernels.bag import Bag
from howdah.kernels.texts import Texts
from howdah.learning.analyzers import ANALYZERS
from howdah.learning.channels import channels_of
from howdah.learning.features import Features
from howdah.learning.fit.fitting import defaults
from howdah.learning.fit.tuning import Tuned
from howdah.learning.sums.arithmetic import term_arrays
from howdah.learning.sums.counts import Counts
from howdah.learning.sums.ledger import Ledger
from howdah.learning.weigh.weighted import WeightedTable
from howdah.learning.weigh.weightings import WEIGHTINGS
from howdah.limits import MAX_NGRAMS
from howdah.mahout import sequence_file
from howdah.mahout.layout import PLACES
from howdah.model.model import Model
from howdah.output import PathLike
from howdah.settings import LARGEST_ALPHA, SMALLEST_ALPHA, AlgorithmName, Settings

MAHOUT = WEIGHTINGS["mahout"]
OTHER_TYPE = {"bayes": "cbayes", "cbayes": "bayes"}


def import_model(
    folder: PathLike,
    type: AlgorithmName,
    *,
    alpha: float | None = None,
    ngrams: int | None = None,
    analyzer: str | None = None,
) -> Model:
    """Mahout saves no settings. Alpha is found from its theta values, and `ngrams` from its longest feature.

    `analyzer` is the Lucene class that prepared its training text. With it, the model takes raw text.
    """
    if type not in OTHER_TYPE:
        raise HowdahError(f"The type must be bayes or cbayes, not {quoted(type)}.")
    Settings(alpha=alpha)
    folder = Path(folder)
    analyzer = analyzer and analyzer.rpartition(".")[2]
    if analyzer not in (None, *ANALYZERS):
        raise HowdahError(f"--analyzer must be one of {', '.join(ANALYZERS)}, not {quoted(analyzer)}.")
    if (folder / "naiveBayesModel.bin").exists():
        raise HowdahError(
            f"{folder} is a model of Mahout's newer trainnb, which is not read. See docs/guides/mahout.md."
        )
    totals, thetas = ({label: value for (label,), value in _values(folder, kind, 1)} for kind in ("sigma_k", "theta"))
    counts = _counts(list(_values(folder, "weight", 2)), sorted(totals), folder)
    table = WeightedTable(counts, MAHOUT)
    features = sum(1 for _ in _values(folder, "sigma_j", 1))
    stored_totals = [totals[label] for label in sorted(totals)]
    if thetas.keys() != totals.keys() or features != table.size or not _close(table.label_totals, stored_totals):
        raise _incomplete(folder)
    found = _alpha(table, type, alpha, np.array([thetas[label] for label in sorted(thetas)]), folder)
    settings = Settings(type, "mahout", found, counts.features.ngrams if ngrams is None else ngrams, "whitespace")
    table = WeightedTable(replace(counts, features=replace(Features.of(settings), analyzer=analyzer)), MAHOUT)
    channels = channels_of(table, settings)
    return Model(replace(State.of(Tuned(defaults(channels), channels), Ledger(is_whole=False)), kind=Kind.IMPORTED))


def _values(folder: Path, kind: str, key_size: int) -> Iterator[sequence_file.Record]:
    place, tag = PLACES[kind]
    parts = sorted((folder / place).glob("part-*"))
    if not parts:
        raise HowdahError(f"{folder} is not a Mahout model: it has no {place}/part-*. Check the path.")
    for part in parts:
        for key, value in sequence_file.read(part):
            if key[:1] != (tag,) or len(key) != key_size + 1:
                raise HowdahError(f"{part} holds the key {quoted(key)}, which does not belong there.")
            if not isfinite(value):
                raise HowdahError(f"{part} holds {value}, which Mahout 0.5 stores after an overflow. Train again.")
            yield key[1:], value


def _counts(weights: list[sequence_file.Record], labels: list[str], folder: Path) -> Counts:
    """The weights in place of sums, with no documents."""
    codes = {label: code for code, label in enumerate(labels)}
    if not weights or not all(label in codes and 0 <= value < 2**32 for (label, _), value in weights):
        raise _incomplete(folder)
    encoded = pa.array([term for (_, term), _ in weights], pa.large_string()).dictionary_encode()
    terms = encoded.dictionary.to_pylist()
    hashes = Bag(None, MAX_NGRAMS).feature_hashes(Texts.from_arrow(encoded.dictionary))
    longest = 1
    for index, term in enumerate(terms):
        tokens = term.split(" ")
        if len(tokens) > MAX_NGRAMS or not all(tokens) or any(space in term for space in "\t\n\f\r"):
            # Such as the empty string: no text can have it, but it counts in the totals.
            hashes[index] = xxhash.xxh3_64_intdigest(term.encode())
        else:
            longest = max(longest, len(tokens))
    order = np.argsort(hashes)
    rows = np.argsort(order)[encoded.indices.to_numpy()]
    cell_labels = np.array([codes[label] for (label, _), _ in weights], np.uint32)
    cells = np.lexsort((cell_labels, rows))
    return Counts(
        features=Features("whitespace", longest),
        labels=tuple(labels),
        label_documents=np.zeros(len(labels), np.int64),
        hashes=hashes[order],
        **term_arrays(encoded.dictionary.take(order)),
        row_starts=starts_of(np.bincount(rows)),
        cell_labels=cell_labels[cells],
        cell_sums=np.rint(np.array([value for _, value in weights])[cells] * MAHOUT.unit).astype(np.int64),
        cell_documents=np.zeros(len(cells), np.uint32),
    )


def _alpha(table: WeightedTable, type: str, given: float | None, stored: Array, folder: Path) -> float:
    def fits(algorithm: str, alpha: float) -> bool:
        return _close(MAHOUT.theta(algorithm, alpha, table), stored)

    def solved(algorithm: str) -> float:
        low, high = SMALLEST_ALPHA, LARGEST_ALPHA
        while high > low * (1 + 1e-9):  # theta grows with alpha
            middle = sqrt(low * high)
            is_low = np.sum(MAHOUT.theta(algorithm, middle, table) - stored) < 0
            low, high = (middle, high) if is_low else (low, middle)
        return float(f"{low:.7g}")

    for guess in (lambda _: given or 1.0, solved):
        if fits(type, alpha := guess(type)):
            if given not in (None, alpha):
                raise HowdahError(
                    f"{folder} was trained with alpha {alpha:g}, not {given:g}: its theta values show it."
                )
            return alpha
        if fits(OTHER_TYPE[type], guess(OTHER_TYPE[type])):
            raise HowdahError(f"{folder} is a {OTHER_TYPE[type]} model, not {type}: its theta values show it.")
    raise HowdahError(f"The theta values in {folder} fit neither bayes nor cbayes. Copy the whole model again.")


def _close(ours: Array | None, stored: Array | list[float]) -> bool:
    return ours is not None and bool(np.allclose(ours, stored, rtol=1e-6, atol=1e-6))


def _incomplete(folder: Path) -> HowdahError:
    return HowdahError(
        f"The weights in {folder} do not match their totals: a part is missing or cut off. Copy it again."
    )
