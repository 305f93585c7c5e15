"""Training: count, tune and weigh."""

from contextlib import nullcontext
from dataclasses import replace

from howdah.arrays import are_among
from howdah.core.state import State
from howdah.documents.corpus import Corpus, Request
from howdah.documents.labels import as_text
from howdah.documents.remembered import Remembered
from howdah.documents.spool import rereadable
from howdah.errors import HowdahError, listed, quoted
from howdah.fields import MAIL_FIELDS
from howdah.learning.channels import channels_of
from howdah.learning.count.counting import CountPass, count, finish_counting
from howdah.learning.count.spilling import memory_bound
from howdah.learning.features import Features
from howdah.learning.fit.fitting import fit_afresh
from howdah.learning.holdout.families import with_families
from howdah.learning.sums.counts import Counts
from howdah.learning.trials.learned import learned_copies
from howdah.learning.trials.picking import TrialTexts
from howdah.learning.trials.reviewed import fair_sample
from howdah.learning.trials.running import run_trials
from howdah.learning.weigh.weighted import WeightedTable
from howdah.learning.weigh.weightings import WEIGHTINGS, weighting_of
from howdah.refusals import refuse_clashes
from howdah.settings import Settings


def train(
    corpus: Corpus,
    settings: Settings,
    threads: int,
    memory: int | str | None = None,
    like: State | None = None,
    unlabelled: Corpus | None = None,
) -> State:
    """With `like`, the corpus is read as that model reads it, and its encoder and word vectors are used."""
    if unlabelled:
        refuse_clashes("--unlabelled", *settings.facts)
    bound = memory_bound(memory)
    features = Features.of(settings, like.features.encoder if like else None, corpus.may_have_mail)
    request = Request(
        threads=threads,
        row_ids=False,
        multi_label=settings.multi_label,
        most_rows=features.batch_rows,
        fields=features.fields,
    )
    if like:
        features = replace(features, word_vectors=like.features.word_vectors, fields=like.features.fields)
        request = like.request(threads, labelled=True, row_ids=False)
    if not unlabelled:
        return train_under(features, corpus, request, settings, bound)

    from howdah.operations.pool import Pool, measured_on, with_word_vectors

    if corpus.file_keys & unlabelled.file_keys and not corpus.rereadable:
        raise HowdahError("--unlabelled names a pipe that is the training input too. Save it as a file first.")
    request = replace(request, shares_options=True)
    pool = Pool.of(unlabelled, features, request)
    features = with_word_vectors(features, pool, settings, unlabelled.name, threads)
    state = train_under(features, corpus, request, settings, bound)
    if not state.remembered.columns:  # the labels may all have come on sheets from `suggest`
        state = replace(state, remembered=Remembered.agreed([state.remembered, *unlabelled.tally.remembered]))
    return measured_on(state, pool, threads)


def train_under(
    features: Features, corpus: Corpus, request: Request, settings: Settings, memory: int | None = None
) -> State:
    bayes = replace(settings, refine=False)
    bound = memory or memory_bound(None)
    threads = request.threads
    request = replace(request, in_any_order=True)
    reads_again = settings.refine or WEIGHTINGS[settings.weighting].passes > 1
    with rereadable(corpus) if reads_again else nullcontext(corpus) as corpus:
        state, texts = learn(
            lambda idf: count(corpus.batches(request), bayes, features, threads, idf, bound), bayes, corpus, threads
        )
        if not settings.refine:
            return state
        from howdah.operations.refine import refine

        return _minding_chosen_rows(refine(state, texts, corpus.batches(request), threads, bound), corpus)


def learn(count_pass: CountPass, settings: Settings, corpus: Corpus, threads: int) -> tuple[State, TrialTexts]:
    """All of training but the counting itself. Also gives the texts that it tuned on."""
    first = count_pass(None)
    weighting = weighting_of(settings)
    _check_trainable(first.counts, settings, corpus)
    counts, sample, ledger = finish_counting(count_pass, first, weighting, threads)
    if counts.features.fields == MAIL_FIELDS and not corpus.tally.has_mail_fields:
        counts = counts.without_fields()
    if encoder := counts.features.encoder:
        settings = replace(settings, encoder=encoder.name)  # and not its folder
    fair = fair_sample(sample, corpus.tally, counts)
    labelled, families = with_families(fair, counts.features, threads)
    learned = (
        labelled
        if fair is sample
        else learned_copies(labelled, ledger, counts, are_among(labelled.draws, sample.draws))
    )
    texts = TrialTexts(labelled, learned, families)
    channels = channels_of(WeightedTable(counts, weighting, threads), settings)
    tuned = fit_afresh(lambda some: run_trials(texts, some, counts.label_documents), channels)
    state = State.of(tuned, ledger, Remembered.agreed(corpus.tally.remembered))
    return _minding_chosen_rows(state, corpus), texts


def _minding_chosen_rows(state: State, corpus: Corpus) -> State:
    evidence = state.tuning.evidence
    if not corpus.tally.has_many_suggested:
        return state
    return state.with_evidence(replace(evidence, chosen_documents=evidence.documents))


def _check_trainable(counts: Counts, settings: Settings, corpus: Corpus) -> None:
    if not counts.labels:
        raise corpus.no_documents()
    if len(counts.labels) == 1:
        raise HowdahError(
            f"There is only one label, {quoted(counts.labels[0])}, in {corpus.name}. "
            "A classifier needs documents of at least two labels."
        )
    if settings.multi_label and list(map(as_text, counts.labels)) in (["0", "1"], ["false", "true"]):
        raise HowdahError("The labels are rows of 0 and 1. Give each document the list of its labels' names.")
    if settings.multi_label and counts.label_documents.sum() == counts.documents and not counts.bare_documents:
        raise HowdahError(
            f"No document in {corpus.name} has two labels: they are like {listed(counts.labels, 3)}. Leave out "
            "--multi-label, or name what parts the labels with --label-separator."
        )
    if settings.fields and not (counts.fields and len(counts.fields.hashes)):
        raise HowdahError(
            f"No document in {corpus.name} has a cell in the columns {listed(settings.fields)}. Leave out --field. "
            "Mail brings its own fields without it."
        )
    if not len(counts.hashes):
        cure = "Lower --min-df or --min-count." if settings.prunes else "Check --text-column."
        raise HowdahError(f"There are no words to learn from in {corpus.name}. {cure}")
