from howdah.arrays import Array

class Descent:
    def __init__(
        self,
        row_starts: Array,
        cell_labels: Array,
        cells: Array,
        cell_rates: Array,
        features: Array,
        feature_rate: float,
        biases: Array,
        bias_rate: float,
    ) -> None: ...
    def unload(self) -> None: ...
    def load(self, features: Array, values: Array) -> None: ...
    def cells(self) -> Array: ...
    def run(
        self, starts: Array, label_starts: Array, labels: Array, order: Array, first_rate: float, last_rate: float
    ) -> None: ...
