"""The textbook's raw counts: scikit-learn's MultinomialNB and ComplementNB."""

import numpy as np

from howdah.arrays import Array
from howdah.learning.weigh.weightings.base import Weighting


class RawCounts(Weighting):
    unit = float(2**16)  # counts are whole unless weighted, and a coarser unit leaves room for larger ones

    def biases(self, algorithm: str, label_documents: Array) -> Array:
        if algorithm != "bayes" or self.is_balanced:
            return super().biases(algorithm, label_documents)
        priors: Array = np.log(label_documents / label_documents.sum(axis=-1, keepdims=True))
        return priors
