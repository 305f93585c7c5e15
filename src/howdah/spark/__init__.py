"""Howdah on Apache Spark: the same kernels and the same results, with the work on the executors."""

from howdah.extras import require

require("pyspark", "spark")

from howdah.spark.ml import HowdahClassifier, HowdahModel  # noqa: E402
from howdah.spark.scoring import evaluate, filter, predict, predict_to  # noqa: E402
from howdah.spark.session import session  # noqa: E402
from howdah.spark.training import train  # noqa: E402

__all__ = ["HowdahClassifier", "HowdahModel", "evaluate", "filter", "predict", "predict_to", "session", "train"]
