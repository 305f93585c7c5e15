"""A Spark ML Estimator and Model, which take raw text and labels of any one type."""

import re
from dataclasses import asdict
from typing import Any

import numpy as np
from pyspark.ml import Estimator, Model
from pyspark.ml.functions import array_to_vector
from pyspark.ml.param import Param, Params, TypeConverters
from pyspark.ml.param.shared import HasInputCol, HasLabelCol, HasPredictionCol, HasProbabilityCol
from pyspark.ml.util import DefaultParamsReadable, DefaultParamsReader, DefaultParamsWritable, DefaultParamsWriter
from pyspark.sql import DataFrame
from pyspark.sql.types import ArrayType, DoubleType, StructType

import howdah
from howdah.core.predictions import Predictions
from howdah.core.state import State
from howdah.core.wanted import Wanted
from howdah.limits import MAX_LABELS
from howdah.model.file import from_bytes
from howdah.model.model import state_of
from howdah.settings import Settings
from howdah.spark.scoring import predict, with_answers
from howdah.spark.training import train

PIECE_BYTES = 8 << 20
SETTINGS = {
    name: re.sub("_(.)", lambda found: found[1].upper(), name) for name in asdict(Settings()) if name != "refine"
}


def _param(name: str, meaning: str, converter: Any) -> Param[Any]:
    return Param(Params._dummy(), name, meaning, converter)


def _is_index(label: object) -> bool:
    return isinstance(label, float) and label.is_integer() and 0 <= label < MAX_LABELS


class _Columns(HasInputCol, HasPredictionCol, HasProbabilityCol, DefaultParamsReadable[Any], DefaultParamsWritable):
    threshold = _param("threshold", "the probability below which the prediction is null", TypeConverters.toFloat)

    def __init__(self, **params: Any) -> None:
        super().__init__()
        self._setDefault(inputCol="text", threshold=0.0)
        self._set(**params)

    def setParams(self, **params: Any) -> Any:
        return self._set(**params)


class HowdahModel(Model, _Columns):
    """Adds the columns `prediction` and `probability`. `model` is the `howdah.Model` inside."""

    def __init__(self, model: "howdah.Model | None" = None, **params: Any) -> None:
        _Columns.__init__(self, **params)
        self.model = model

    def _transform(self, dataset: DataFrame) -> DataFrame:
        if self.model is None:
            raise howdah.HowdahError("This HowdahModel is empty. Pass it a model, or fit a HowdahClassifier.")
        if not self.model.settings.multi_label and all(map(_is_index, self.model.labels)):
            return self._as_spark_does(self.model, dataset)
        return predict(
            self.model,
            dataset,
            text_column=self.getInputCol(),
            prediction_column=self.getPredictionCol(),
            probability_column=self.getProbabilityCol(),
            threshold=self.getOrDefault(self.threshold),
        )

    def _as_spark_does(self, model: "howdah.Model", dataset: DataFrame) -> DataFrame:
        """For a StringIndexer's labels: a vector of probabilities, and no null unless there is a threshold."""
        threshold = Wanted.of(state_of(model), self.getOrDefault(self.threshold)).threshold

        def columns(state: State, answers: Predictions) -> tuple[list[Any], list[Any]]:
            sizes = state.counts.label_documents
            winners = answers.winners(threshold)
            if threshold is None:
                winners = np.where(answers.known, winners, sizes.argmax())
            chances = np.zeros((len(winners), int(state.labels[-1]) + 1))
            chances[:, np.array(state.labels, int)] = np.where(
                answers.known[:, None], answers.probabilities, sizes / sizes.sum()
            )
            return answers.names[winners].tolist(), list(chances)

        name = self.getProbabilityCol()
        schema = StructType().add(self.getPredictionCol(), DoubleType()).add(name, ArrayType(DoubleType()))
        answered = with_answers(model, dataset, self.getInputCol(), schema, columns)
        return answered.withColumn(name, array_to_vector(answered[name]))

    def write(self) -> DefaultParamsWriter:
        return _Writer(self)

    @classmethod
    def read(cls) -> DefaultParamsReader[Any]:
        return _Reader(cls)


class _Writer(DefaultParamsWriter):
    """Keeps the model file in pieces in a Parquet table, so that it goes wherever Spark can write."""

    instance: HowdahModel

    def saveImpl(self, path: str) -> None:
        super().saveImpl(path)
        content = self.instance.model.to_bytes() if self.instance.model else b""
        pieces = [(start, content[start : start + PIECE_BYTES]) for start in range(0, len(content), PIECE_BYTES)]
        self.sparkSession.createDataFrame(pieces, "start long, piece binary").write.parquet(f"{path}/data")


class _Reader(DefaultParamsReader[Any]):
    def load(self, path: str) -> Any:
        instance = super().load(path)
        pieces = sorted(self.sparkSession.read.parquet(f"{path}/data").collect())
        instance.model = from_bytes(b"".join(piece for _, piece in pieces), path)
        return instance


class HowdahClassifier(Estimator[HowdahModel], _Columns, HasLabelCol):
    """Reads the columns `text` and `label`. Its other params are the settings of `howdah.train`."""

    algorithm = _param("algorithm", "auto, bayes or cbayes", TypeConverters.toString)
    weighting = _param("weighting", "log-tfidf, classic, mahout, twcnb or counts", TypeConverters.toString)
    alpha = _param("alpha", "smoothing; tuned unless set", TypeConverters.toFloat)
    ngrams = _param("ngrams", "the longest run of words to count", TypeConverters.toInt)
    tokenizer = _param("tokenizer", "unicode or whitespace", TypeConverters.toString)
    minDf = _param("minDf", "drop features found in fewer documents", TypeConverters.toInt)
    minCount = _param("minCount", "drop features that occur fewer times", TypeConverters.toInt)
    letters = _param("letters", "whether to learn from spelling: auto, on or off", TypeConverters.toString)
    encoder = _param("encoder", "a sentence encoder: a name on the hub, or a folder", TypeConverters.toString)
    fields = _param("fields", "more columns to learn from", TypeConverters.toListString)
    balance = _param("balance", "whether to treat the labels as equally common", TypeConverters.toBoolean)
    multiLabel = _param("multiLabel", "whether the label column holds arrays", TypeConverters.toBoolean)

    def __init__(self, **params: Any) -> None:
        _Columns.__init__(self, **params)

    def _fit(self, dataset: DataFrame) -> HowdahModel:
        given = {name: self.getOrDefault(param) for name, param in SETTINGS.items() if self.isDefined(param)}
        model = train(dataset, text_column=self.getInputCol(), label_column=self.getLabelCol(), **given)
        return self._copyValues(HowdahModel(model))
