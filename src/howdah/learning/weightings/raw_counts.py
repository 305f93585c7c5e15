"""The textbook's raw counts: scikit-learn's MultinomialNB and ComplementNB."""

import numpy as np

from howdah.arrays import Array
from howdah.learning.weightings.base import Weighting


class RawCounts(Weighting):
    unit = 1.0

    def biases(self, algorithm: str, label_documents: Array) -> Array:
        if algorithm != "bayes":
            return super().biases(algorithm, label_documents)
        priors: Array = np.log(label_documents / label_documents.sum(axis=-1, keepdims=True))
        return priors
