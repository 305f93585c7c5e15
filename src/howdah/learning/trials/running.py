"""Has each channel score the picked texts, for as long as a fixed budget lasts."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from howdah.arrays import Array, are_among, cut_runs, find_sorted, starts_of
from howdah.kernels.texts import Texts
from howdah.learning.channels.channel import Channel, Scored
from howdah.learning.holdout.family_sums import ALONE, FamilySums
from howdah.learning.holdout.left_out import LeftOut, Relatives
from howdah.learning.holdout.sample import Sample
from howdah.learning.overlap import Overlap
from howdah.learning.sums.counts import Counts, counts_of_texts
from howdah.learning.trials.picking import Picks, TrialTexts
from howdah.learning.trials.trials import Trials
from howdah.learning.trials.weighing import weigh_trials
from howdah.learning.weigh.weighted import WeightedTable
from howdah.parallel import in_groups, map_in_threads

BUDGET = 8_000_000  # cells of the table, for each channel
MOST_SCORES = 600_000  # trials times labels
FEWEST_TRIALS = 100  # whatever they cost
CHUNK_CELLS, CHUNK_TOKENS = 300_000, 24_000  # the most at once, so that `LeftOut` stays in cache
SWEEP_TOKENS = 300_000  # whose rows are fetched at once from a table on disk


def run_trials(texts: TrialTexts, channels: Sequence[Channel], label_sizes: Array) -> Trials:
    """`label_sizes` are those of the documents that the texts were drawn from."""
    table, settings = channels[0].table, channels[0].settings
    labels = len(table.counts.labels)
    term_count = sum(len(channel.terms) for channel in channels)
    # Each of several labels needs its own examples, for its threshold. One formula leaves only the sharpness to fit.
    effort = (3 if settings.multi_label else 1) / (4 if term_count == 1 else 1)
    picks = texts.picks(by_label=settings.balance).take(slice(most_trials(labels, settings.multi_label)))
    families = texts.families_to_leave_out(picks)
    is_member = are_among(texts.families, families)
    family_sums = FamilySums.of_sample(table, texts.learned, np.where(is_member, texts.families, ALONE))
    terms = np.empty((len(picks.texts), term_count, labels), np.float32)  # pages that are not reached cost nothing

    def try_chunk(chunk: tuple[slice, WeightedTable]) -> tuple[Overlap, Array, Array, int]:
        trials, near = chunk
        left_out = LeftOut(texts.taken(picks.take(trials)), table, Relatives(family_sums, families[trials]), near)
        scored = score_left_out(left_out, channels)
        terms[trials] = scored.terms
        return scored.overlap, left_out.is_lonely, left_out.seems_copied, scored.cost

    results = [(Overlap.none(), np.empty(0, bool), np.empty(0, bool))]
    tried = 0
    cost = 0
    chunks = in_chunks(texts.labelled, picks.texts, table, channels)
    for overlap, is_lonely, seems_copied, own_cost in map_in_threads(try_chunk, chunks, table.threads):
        results.append((overlap, is_lonely, seems_copied))
        tried += len(is_lonely)
        cost += own_cost
        if cost > effort * BUDGET * len(channels) and tried >= FEWEST_TRIALS:
            break
    overlaps, lonely, copied = zip(*results, strict=True)
    picks = picks.take(slice(tried))
    is_copy = np.concatenate(copied) & ~picks.is_repeat
    copied_share = is_copy.sum() / max((~picks.is_repeat).sum(), 1)
    return trials_of(
        table.counts,
        texts.labelled,
        picks._replace(is_repeat=picks.is_repeat | is_copy),
        Scored(terms[:tried], Overlap.joined(overlaps), cost),
        np.concatenate(lonely),
        balance=label_sizes if settings.balance else None,
        repeat_share=texts.repeat_share + (1 - texts.repeat_share) * float(copied_share),
    )


def most_trials(labels: int, multi_label: bool) -> int:
    most = MOST_SCORES * (3 if multi_label else 1) // labels
    return max(most, min(FEWEST_TRIALS, 4 * MOST_SCORES // labels))


def score_left_out(left_out: LeftOut, channels: Sequence[Channel]) -> Scored:
    """All channels' terms, side by side."""
    parts, overlap, cost = [], left_out.overlap, 0
    for channel in channels:
        terms, overlap, own_cost = channel.leave_out(left_out, overlap)
        parts.append(terms)
        cost += own_cost
    terms = np.concatenate(parts, axis=1)
    if left_out.table.counts.total is None:
        terms -= terms[:, :, :1]  # a softmax ignores what all labels share, and single precision is kept for the rest
    return Scored(terms, overlap, cost)


def trials_of(
    counts: Counts,
    sample: Sample,
    tried: Picks,
    scored: Scored,
    is_lonely: Array,
    balance: Array | None,
    repeat_share: float | None,
) -> Trials:
    """Sets some scores beside the labels that the texts should have got."""
    given = sample[tried.texts]
    targets = given.by_label(given.weights, len(counts.labels)) / given.text_weights[:, None]
    weights, frequencies = weigh_trials(sample, tried, balance)
    return Trials(
        counts=counts,
        terms=scored.terms,
        overlap=scored.overlap,
        targets=targets.astype(np.float32),
        is_repeat=tried.is_repeat,
        is_lonely=is_lonely,
        weights=weights,
        frequencies=frequencies,
        repeat_share=repeat_share,
    )


def in_chunks(
    sample: Sample, texts: Array, table: WeightedTable, channels: Sequence[Channel] = ()
) -> Iterator[tuple[slice, WeightedTable]]:
    """Slices of `texts`, which are places in the sample. Each comes with a table in memory that has its rows."""
    tokens = sample.tokens[texts]
    chunks = cut_runs(starts_of(tokens + 1), chunk_tokens(table, channels))
    for group in in_groups(chunks, lambda chunk: int(tokens[chunk].sum()), SWEEP_TOKENS):
        near = table
        if table.counts.on_disk:  # one sweep through it is far cheaper than looking all over it
            some = Texts.from_arrow(sample[texts[group[0].start : group[-1].stop]].strings)
            wanted = counts_of_texts(some, table.features).hashes
            near = table.only(partial(_is_among, wanted))
        yield from ((chunk, near) for chunk in group)


def chunk_tokens(table: WeightedTable, channels: Sequence[Channel]) -> int:
    """Letters have several times the rows of words. Fields have hardly any."""
    of_text = max(sum(channel.has_equal_share for channel in channels), 1)
    return min(max(CHUNK_CELLS // len(table.counts.labels), 1), CHUNK_TOKENS // of_text**2)


def _is_among(known: Array, hashes: Array) -> Array:
    return find_sorted(known, hashes)[1]
