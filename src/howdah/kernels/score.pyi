from howdah.arrays import Array
from howdah.kernels.tokenize import Bag, Texts, Vocabulary

class Weights:
    def __init__(
        self,
        vocabulary: Vocabulary,
        row_starts: Array,
        cell_labels: Array,
        cell_terms: Array,
        feature_terms: Array,
        label_terms: Array,
        label_scales: Array,
        biases: Array,
        scores_unknown: bool,
        unknown_idf: float,
    ) -> None: ...
    def score(self, bag: Bag, texts: Texts) -> tuple[Array, Array, Array]: ...
