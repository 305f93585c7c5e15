"""What does not go with what. The table in docs/guides/options.md has the same pairs, and a test compares them."""

from typing import NamedTuple

from howdah.errors import HowdahError

# What a model may be. Options and commands stand under their own names.
PRUNED = "a pruned model"
TWO_PASS = "a model with the twcnb weighting"
REFINED = "a refined model"
COMPACT = "a compact model"
IMPORTED = "a model from Mahout"
UNCALIBRATED = "a model from Mahout that was never tuned"

JOIN = "a join of labels"
NAMED_ALGORITHM = "a named --algorithm"
NAMED_WEIGHTING = "a named --weighting"
_REVISIONS = ("update", "forget", "merge", JOIN)
_TRAIN_AGAIN = "Train again on all documents."
_DROP_REFINEMENT = "Give --drop-refinement (in Python, model.without_refinement()), or train again on all documents."


class Refusal(NamedTuple):
    """None of `these` goes with any of `those`."""

    these: tuple[str, ...]
    those: tuple[str, ...]
    why: str
    cure: str


REFUSALS = (
    Refusal(_REVISIONS, (PRUNED,), "--min-df and --min-count discard sums", _TRAIN_AGAIN),
    Refusal(_REVISIONS, (TWO_PASS,), "its sums depend on the whole corpus", _TRAIN_AGAIN),
    Refusal(_REVISIONS, (REFINED,), "its correction is no sum, and would go stale", _DROP_REFINEMENT),
    Refusal(_REVISIONS, (IMPORTED,), "Mahout keeps no counts", _TRAIN_AGAIN),
    Refusal(
        (*_REVISIONS, "inspect --dump", "compact", "mahout export"),
        (COMPACT,),
        "a model that is compact keeps neither words nor sums",
        "Start from the full model.",
    ),
    Refusal(("mahout export",), (REFINED,), "Mahout has no place for its correction", "Train without --refine."),
    Refusal(
        ("--threshold", "--precision"),
        (UNCALIBRATED,),
        "its probabilities are not calibrated",
        "Run `howdah tune` on some labelled rows that it has not learned.",
    ),
    Refusal(
        ("--encoder", "--letters on", "--unlabelled", "--field"),
        (NAMED_ALGORITHM, NAMED_WEIGHTING),
        "a named formula keeps its own scores, and only the default blend takes other evidence",
        "Leave out --algorithm and --weighting.",
    ),
    Refusal(
        ("--multi-label",),
        ("--weighting mahout", "--weighting twcnb"),
        "their normalisers are for one label a document",
        "Leave out --weighting.",
    ),
    Refusal(("--multi-label",), ("--balance",), "each label has its own threshold already", "Leave out --balance."),
    Refusal(
        ("--algorithm bayes",),
        ("--weighting twcnb",),
        "that is a complement method",
        "Use --algorithm cbayes, or another weighting.",
    ),
    Refusal(
        ("--refine",),
        ("--spark",),
        "it learns from one document after another, so it does not run on Spark",
        "Leave out --refine, or --spark: it streams a corpus of any size. A refined model can be used on Spark.",
    ),
    Refusal(
        ("--unlabelled",),
        ("--spark",),
        "it learns from a sample that fits one machine",
        "Leave out --spark. The model can then be used on Spark.",
    ),
    Refusal(("--refine",), ("--field",), "its SVM sees only the words", "Leave out --refine."),
    Refusal(("--refine",), ("audit",), "no text can be left out of an SVM", "Leave out --refine."),
    Refusal(("--refine",), ("sample_weight",), "its SVM takes each document once", "Leave out one of them."),
    Refusal(
        ("--memory",),
        ("--spark",),
        "that bound is for one machine",
        "On Spark, more --partitions need less memory each.",
    ),
    Refusal(("--fill",), ("--spark",), "a sheet needs no cluster", "Leave out --spark."),
)


def refuse_clashes(*facts: str) -> None:
    """Stops if any two of these things do not go together."""
    for these, those, why, cure in REFUSALS:
        for this in filter(facts.__contains__, these):
            for that in filter(facts.__contains__, those):
                raise HowdahError(f"Cannot use {this} with {that}: {why}. {cure}")
