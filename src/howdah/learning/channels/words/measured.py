"""The coefficients that do best over many corpora together. `python -m benchmarks.defaults` prints them."""

MEASURED_COEFFICIENTS = {
    "words/1/bayes 0.003": 0.07,
    "words/1/bayes 0.1": 0.29,
    "words/2/bayes 0.1": 0.3,
    "words/1/bayes 3.0": 0.45,
    "words/2/bayes 3.0": 0.02,
    "words/1/cbayes 0.03": 0.13,
    "words/2/cbayes 0.03": 0.02,
    "words/1/cbayes 3.0": 0.86,
    "words/2/cbayes 3.0": 0.1,
    "words/2/decisive 1.0": 0.75,
    "words/1/size": -0.11,
    "words/2/size": -0.11,
    "words/bias/size": 0.42,
}
