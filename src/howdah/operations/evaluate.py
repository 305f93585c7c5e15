"""Testing: a model's answers beside the true labels."""

from howdah.core.scoring import answer_batches
from howdah.core.state import State
from howdah.documents.corpus import Corpus
from howdah.evaluation.evaluation import Evaluation
from howdah.evaluation.multi_label import MultiLabelEvaluation


def evaluate(state: State, corpus: Corpus, threads: int, with_examples: bool = False) -> Evaluation:
    """Of one corpus, or of one part of it. `Evaluation.finished` closes the whole."""
    evaluation = no_evaluation(state, with_examples)
    batches = corpus.batches(state.request(threads, labelled=True, row_ids=with_examples))
    for batch, answers in answer_batches(state, batches, threads):
        evaluation.add_answers(batch, answers)
    return evaluation


def no_evaluation(state: State, with_examples: bool) -> Evaluation:
    return (MultiLabelEvaluation if state.given.multi_label else Evaluation)(state.labels, with_examples)
