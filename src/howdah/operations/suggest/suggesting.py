"""Learns word vectors from all rows and a model from the labelled ones, and chooses among the others."""

from dataclasses import replace
from itertools import islice, pairwise

from howdah.arrays import are_among
from howdah.corpus.layout.suggestions import check_fit_the_sheet
from howdah.documents.corpus import Corpus
from howdah.documents.with_fields import named_cells, text_of
from howdah.errors import HowdahError
from howdah.learning.features import Features
from howdah.learning.holdout.sample import Sample
from howdah.learning.pool.embedding import learn_word_vectors
from howdah.limits import MAX_SUGGESTIONS
from howdah.operations.suggest.drawing import draw
from howdah.operations.suggest.results import Suggestion, Suggestions
from howdah.operations.suggest.rounds import Round, model_of
from howdah.settings import Settings


def suggest(corpus: Corpus, count: int, settings: Settings, threads: int) -> Suggestions:
    if not 1 <= count <= MAX_SUGGESTIONS:
        raise HowdahError(f"--count must be from 1 to {MAX_SUGGESTIONS:,}, not {count:,}.")
    check_fit_the_sheet(settings.fields)
    features = Features.of(settings)
    drawn = draw(corpus, features, settings.multi_label, threads)
    taken = Sample.joined([drawn.labelled.without_copies(), drawn.passed])
    unlabelled = drawn.unlabelled
    is_done = are_among(unlabelled.token_hashes, taken.token_hashes).all()
    if is_done and not drawn.with_label:
        raise HowdahError(f"There is no text in {corpus.name} that has a word, and was not suggested before.")
    if is_done:
        raise HowdahError(
            f"There is no text left to label in {corpus.name}. If what was taken for its labels is something else, "
            "give --label-column none."
        )
    every = Sample.joined([taken, unlabelled])
    features = replace(features, word_vectors=learn_word_vectors(every, features, settings.may_spell, threads))
    names = [drawn.labels[code] for code in drawn.labelled.labels.tolist()]
    labels = (names[start:end] for start, end in pairwise(drawn.labelled.starts.tolist()))
    rows = list(zip(drawn.labelled.strings.to_pylist(), labels, strict=True))  # copies count once
    round = Round(unlabelled, taken, features, model_of(rows, settings, features, threads), count, threads)

    candidates, answers = round.candidates, round.answers
    guesses = answers.labels() if answers else [None] * len(candidates)
    suggestions = Suggestions(
        Suggestion(
            id=drawn.ids[int(candidates.draws[place])],
            text=text_of(candidates.texts[place].decode()),
            suggested=guesses[place],
            probability=float(answers.confidences[place]) if answers and guesses[place] is not None else None,
            fields=named_cells(candidates.texts[place].decode(), features.fields),
        )
        for place in islice(round, count)
    )
    suggestions.labelled = drawn.with_label
    return suggestions
