"""Testing: a model's answers beside the true labels."""

from howdah.arrays import Array
from howdah.core.predictions import Predictions
from howdah.core.scoring import map_answers
from howdah.core.state import State
from howdah.core.wanted import Wanted
from howdah.documents.batch import Batch
from howdah.documents.corpus import Corpus
from howdah.evaluation.evaluation import Evaluation
from howdah.evaluation.multi_label import MultiLabelEvaluation
from howdah.kernels.tokenize import Texts


def evaluate(state: State, corpus: Corpus, threads: int, wanted: Wanted, with_examples: bool) -> Evaluation:
    """Of one corpus, or of one part of it. `Evaluation.finished` closes the whole."""
    evaluation = no_evaluation(state, wanted, with_examples)
    batches = corpus.batches(state.request(threads, labelled=True, row_ids=with_examples))

    def with_keys(batch: Batch, answers: Predictions) -> tuple[Batch, Predictions, Array]:
        return batch, answers, state.ledger_keys(Texts.from_arrow(batch.texts))

    for batch, answers, keys in map_answers(state, with_keys, batches, threads):
        evaluation.add_answers(batch, answers, state.ledger.holds(keys) & answers.known)
        evaluation.lookups += state.ledger.look_up(keys)
    return evaluation


def no_evaluation(state: State, wanted: Wanted, with_examples: bool) -> Evaluation:
    return (MultiLabelEvaluation if state.given.multi_label else Evaluation)(state.labels, wanted, with_examples)
