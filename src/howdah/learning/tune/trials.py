"""Leave-one-out scores of a bounded part of the sample, under each candidate formula."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from howdah.arrays import Array, cut_runs, starts_of
from howdah.documents.batch import Batch
from howdah.learning.count.counting import count
from howdah.learning.count.sample import Sample, with_families
from howdah.learning.features import LETTER_RUNS, group_count
from howdah.learning.tune.judged import Judged
from howdah.learning.tune.kin import ALONE, kin_of, with_relatives
from howdah.learning.tune.leave_one_out import LeftOut
from howdah.learning.weigh.gaussian import SHRINKAGES
from howdah.learning.weigh.weighted import WeightedTable
from howdah.parallel import in_groups, map_in_threads
from howdah.settings import Settings

Candidate = tuple[str, float]  # an algorithm and an alpha

CHUNK_CELLS = 100_000
SWEEP_FEATURES = 600_000
MOST_SCORES = 600_000  # texts times labels
FEWEST_TEXTS = 100
MOST_WITH_MEANING = 6_000  # texts, which may have to be encoded again


@dataclass(frozen=True, eq=False)
class Trials:
    """The arrays are of the texts that can be judged."""

    judged: Judged
    sums: Array  # (candidates, groups, texts, labels)
    masses: Array  # (texts, groups) the sum of the query's values
    copies: Array  # (texts, labels) the documents that went out with each
    has_letters: bool
    meanings: Array  # (shrinkages, texts, labels), where the table has meaning

    @classmethod
    def of_none(cls, table: WeightedTable, candidates: int, has_letters: bool) -> "Trials":
        """With no text to go by, a fit gives its defaults."""
        groups, labels = group_count(table.features, has_letters), len(table.counts.labels)
        judged = Judged.of_none(table.counts)
        return cls(
            judged,
            np.empty((candidates, groups, 0, labels), np.float32),
            np.empty((0, groups)),
            np.empty((0, labels), np.float32),
            has_letters,
            np.empty((len(SHRINKAGES) * bool(table.counts.meaning), 0, labels)),
        )

    @classmethod
    def joined(cls, parts: list["Trials"]) -> "Trials":
        """Empties `parts` as it goes, so that the sums are never in memory twice."""
        judged, (candidates, groups, _, labels) = Judged.joined([part.judged for part in parts]), parts[0].sums.shape
        masses, copies = (np.concatenate([getattr(part, name) for part in parts]) for name in ("masses", "copies"))
        sums, end, has_letters = (
            np.empty((len(judged), candidates, groups, labels), np.float32),
            len(judged),
            parts[0].has_letters,
        )
        meanings = np.concatenate([part.meanings for part in parts], axis=1)
        while parts:
            own = parts.pop().sums.transpose(2, 0, 1, 3)
            sums[end - len(own) : end], end = own, end - len(own)
        return cls(judged, sums.transpose(1, 2, 0, 3), masses, copies, has_letters, meanings)

    def without_letters(self) -> "Trials":
        words = slice(-LETTER_RUNS.groups)
        return replace(self, sums=self.sums[:, words], masses=self.masses[:, words], has_letters=False)


def _chunks(sample: Sample, table: WeightedTable, settings: Settings) -> Iterator[tuple[slice, WeightedTable]]:
    """Parts that are small enough for `LeftOut` to stay in cache, each with a table in memory that has its rows."""
    runs = cut_runs(starts_of(sample.tokens + 1), max(CHUNK_CELLS // len(table.counts.labels), 1))
    for group in in_groups(runs, lambda texts: int(sample.tokens[texts].sum()) * table.features.ngrams, SWEEP_FEATURES):
        near = table
        if table.counts.on_disk:  # one sweep through it is far cheaper than looking all over it
            texts = sample[group[0].start : group[-1].stop].strings
            batch = Batch(texts, pa.array(np.zeros(len(texts), bool)))
            near = table.only(count([batch], replace(settings, multi_label=False), table.features, 1).counts.hashes)
        yield from ((texts, near) for texts in group)


def run_trials(
    sample: Sample,
    table: WeightedTable,
    settings: Settings,
    candidates: Sequence[Candidate],
    most_cells: int,
    has_letters: bool,
) -> Trials:
    """Goes through the sample, one text of each family, until it has read about `most_cells` cells of the table."""
    labels = len(table.counts.labels)
    # Each of several labels needs its own examples, for its threshold.
    most_scores, most_cells = (limit * (4 if settings.multi_label else 1) for limit in (MOST_SCORES, most_cells))
    sample, families = with_families(sample, table.features, table.threads)
    firsts = np.flatnonzero(families == np.arange(len(sample)))
    if settings.balance:
        firsts = firsts[_label_by_label(sample.labels[sample.starts[firsts]])]
    firsts = firsts[: max(most_scores // labels, min(FEWEST_TEXTS, 4 * MOST_SCORES // labels))]
    firsts = firsts[: MOST_WITH_MEANING if table.gaussian else None]
    families = np.where(np.isin(families, firsts), with_relatives(families), ALONE)
    kin = kin_of(sample, families, table)
    sample, families = sample[firsts], families[firsts]

    if has_letters and table.letters:
        _ = table.letters.total  # worked out once, before the threads ask
    _ = table.gaussian

    def leave_out(item: tuple[slice, WeightedTable]) -> tuple[Trials, int]:
        chunk = sample[item[0]]
        left_out = LeftOut(chunk, table, item[1], (kin, families[item[0]]), has_letters)
        tried = ~left_out.seems_copied
        judged = left_out.can_be_judged & tried
        sums = np.stack([left_out.sums(*candidate)[judged] for candidate in candidates], dtype=np.float32)
        by_label = chunk.by_label(chunk.weights, labels)
        weights = (
            np.where(by_label.any(axis=1), by_label.max(axis=1), chunk.documents)
            if settings.multi_label
            else by_label.sum(axis=1)
        )
        targets = (by_label / weights[:, None]).astype(np.float32)
        texts = Judged(
            left_out.evidence.take(judged),
            targets[tried],
            weights[tried],
            judged[tried],
            left_out.is_lonely[tried],
            table.counts,
        )
        trials = Trials(
            texts,
            sums.transpose(0, 2, 1, 3),
            left_out.masses[judged],
            left_out.copies[judged].astype(np.float32),
            has_letters,
            left_out.meanings[:, judged],
        )
        return trials, left_out.cells

    results, tried, cells = [Trials.of_none(table, len(candidates), has_letters)], 0, 0
    for trials, size in map_in_threads(leave_out, _chunks(sample, table, settings), table.threads):
        results.append(trials)
        tried, cells = tried + len(trials.judged.all_weights), cells + size
        if cells > most_cells and tried >= FEWEST_TEXTS:
            break
    trials = Trials.joined(results)
    return replace(trials, judged=trials.judged.weighed(trials.judged.all_weights, settings.balance))


def _label_by_label(labels: Array) -> Array:
    """An order in which the labels take turns, so that all texts of a rare one are reached."""
    order = np.argsort(labels, kind="stable")
    turns = np.arange(len(labels)) - labels[order].searchsorted(labels[order])
    return order[np.argsort(turns, kind="stable")]
