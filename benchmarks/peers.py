"""The other classifiers. `python -m benchmarks.peers NAME ARGUMENT...` runs one as a process of its own."""

import os
import random
import re
import sys
import tempfile

from benchmarks.corpora import read_jsonl

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+")


def words(text):
    """Lower-case words, with a token for each Han, kana or Thai character, so that the peers can read any corpus."""
    return WORD.findall(text.lower())


def scikit_learn(path, ngrams=1):
    """scikit-learn's Bayes pipeline with its defaults."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.naive_bayes import ComplementNB
    from sklearn.pipeline import make_pipeline

    return make_pipeline(TfidfVectorizer(ngram_range=(1, int(ngrams))), ComplementNB()).fit(*read_jsonl(path))


def svm_steps():
    import numpy as np
    from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
    from sklearn.preprocessing import FunctionTransformer
    from sklearn.svm import LinearSVC

    counts = CountVectorizer(tokenizer=words, token_pattern=None, ngram_range=(1, 2))
    return counts, FunctionTransformer(np.log1p), TfidfTransformer(), LinearSVC(random_state=0)


def linear_svm(path):
    from sklearn.pipeline import make_pipeline

    return make_pipeline(*svm_steps()).fit(*read_jsonl(path))


class FastText:
    """Tuned by hand: 25 epochs, rate 1, 50 dimensions. At its defaults it learns little from small corpora."""

    def __init__(self, path, ngrams=2, epochs=25):
        import fasttext

        with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
            rows = list(zip(*read_jsonl(path), strict=True))
            random.Random(0).shuffle(rows)  # it learns in the order given, and some corpora are sorted by label
            for text, label in rows:
                print(f"__label__{label}", *words(text), file=file)
            file.flush()
            self.model = fasttext.train_supervised(
                file.name, epoch=int(epochs), lr=1.0, wordNgrams=int(ngrams), dim=50, thread=os.cpu_count(), verbose=0
            )

    def predict(self, texts):
        labels, _ = self.model.predict([" ".join(words(text)) for text in texts])
        return [label[0].removeprefix("__label__") for label in labels]


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
