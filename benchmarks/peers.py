"""The other classifiers. `python -m benchmarks.peers NAME ARGUMENT...` runs one as a process of its own."""

import sys

from benchmarks.corpora import read_jsonl


def scikit_learn(path, ngrams):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.naive_bayes import ComplementNB
    from sklearn.pipeline import make_pipeline

    return make_pipeline(TfidfVectorizer(ngram_range=(1, int(ngrams))), ComplementNB()).fit(*read_jsonl(path))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
