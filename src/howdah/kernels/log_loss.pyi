from howdah.arrays import Array

def log_loss(
    terms: Array,
    used: Array,
    targets: Array,
    weights: Array,
    scales: Array,
    coefficients: Array,
    offsets: Array,
    independent: bool,
) -> tuple[float, Array, Array, Array, Array, Array]: ...
