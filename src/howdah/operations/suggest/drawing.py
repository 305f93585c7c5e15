"""One pass over a corpus, which samples its rows with a label and those without."""

from typing import Any, NamedTuple

import numpy as np

from howdah import arrow
from howdah.corpus.read import Files
from howdah.documents.batch import Batch, Label
from howdah.documents.corpus import Corpus, Request
from howdah.kernels.texts import Texts
from howdah.learning.count.labelling import LabelCodes
from howdah.learning.features import Features
from howdah.learning.holdout.sample import Sample, Sampler, draws_of
from howdah.learning.identity import Identities
from howdah.parallel import map_in_threads


class Drawn(NamedTuple):
    labelled: Sample
    labels: list[Label]  # by their codes in that sample
    with_label: int  # how many rows have one, in all
    passed: Sample  # rows that were suggested before, and left empty
    unlabelled: Sample
    ids: dict[int, Any]  # of the first unlabelled row with each draw


def draw(corpus: Corpus, features: Features, multi_label: bool, threads: int) -> Drawn:
    labelled, passed, unlabelled = Sampler(), Sampler(), Sampler()
    codes = LabelCodes()
    with_label = 0
    ids: dict[int, Any] = {}

    def identified(batch: Batch) -> tuple[Batch, Identities]:
        return batch, Identities.of(features, Texts.from_arrow(batch.texts)).evenly_drawn()

    batches = corpus.batches(
        Request(threads=threads, multi_label=multi_label, labels_optional=True, fields=features.fields)
    )
    for batch, identities in map_in_threads(identified, batches, threads):
        has_label = np.zeros(len(batch), bool) if batch.labels is None else arrow.to_numpy(batch.labels.is_valid())
        if size := int(has_label.sum()):
            own = batch.filter(arrow.array(has_label))
            labelled.offer(own.texts, identities.take(has_label), *codes.encode(own.labels), np.ones(size))
            batch = batch.filter(arrow.array(~has_label))
            identities = identities.take(~has_label)
            with_label += size
        if batch.suggested is not None:
            passed.offer_unlabelled(batch.texts, identities)
            continue
        rows = unlabelled.offer_unlabelled(batch.texts, identities)
        draws, firsts = np.unique(draws_of(identities)[rows], return_index=True)
        for key, id in zip(draws.tolist(), batch.ids.take(arrow.array(rows[firsts])).to_pylist(), strict=True):
            ids.setdefault(key, id)
    samples = labelled.sample(), passed.sample(), unlabelled.sample()
    return Drawn(samples[0], list(codes.codes), with_label, *samples[1:], _as_in_one_file(ids, corpus))


def _as_in_one_file(ids: dict[int, Any], corpus: Corpus) -> dict[int, Any]:
    """Among several files, a row's number has its file's name in front. Sheets beside a file do not count."""
    name = str(next(iter(ids.values()), "")).rpartition(":")[0]
    if not (isinstance(corpus, Files) and any(file.id == name for file in corpus.files)):
        return ids
    numbers = {key: str(id).removeprefix(f"{name}:") for key, id in ids.items()}
    return {key: int(own) for key, own in numbers.items()} if all(map(str.isdecimal, numbers.values())) else ids
