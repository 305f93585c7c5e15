"""The other classifiers. `python -m benchmarks.peers NAME ARGUMENT...` runs one as a process of its own."""

import os
import pickle
import random
import re
import resource
import shutil
import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean

from benchmarks.corpora import CACHE, read_jsonl

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+")


def words(text):
    """Lower-case words, with a token for each Han, kana or Thai character, so that the peers can read any corpus."""
    return WORD.findall(text.lower())


def scikit_learn(path, ngrams=1):
    return bayes_pipeline(ngrams).fit(*read_jsonl(path))


def bayes_pipeline(ngrams):
    """scikit-learn's Bayes pipeline with its defaults."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.naive_bayes import ComplementNB
    from sklearn.pipeline import make_pipeline

    return make_pipeline(TfidfVectorizer(ngram_range=(1, int(ngrams))), ComplementNB())


def linear_svm(path, letters=False):
    import numpy as np
    from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
    from sklearn.pipeline import make_pipeline, make_union
    from sklearn.preprocessing import FunctionTransformer
    from sklearn.svm import LinearSVC

    counts = CountVectorizer(tokenizer=words, token_pattern=None, ngram_range=(1, 2))
    if letters:
        counts = make_union(counts, CountVectorizer(analyzer="char_wb", ngram_range=(2, 5)))
    steps = counts, FunctionTransformer(np.log1p), TfidfTransformer(), LinearSVC(random_state=0)
    return make_pipeline(*steps).fit(*read_jsonl(path))


class FastText:
    """Tuned by hand: 25 epochs, rate 1, 50 dimensions. At its defaults it learns little from small corpora."""

    def __init__(self, path, ngrams=2, epochs=25, subwords=False):
        import fasttext

        with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
            rows = list(zip(*read_jsonl(path), strict=True))
            random.Random(0).shuffle(rows)  # it learns in the order given, and some corpora are sorted by label
            for text, label in rows:
                print(f"__label__{label}", *words(text), file=file)
            file.flush()
            self.model = fasttext.train_supervised(
                file.name,
                epoch=int(epochs),
                lr=1.0,
                wordNgrams=int(ngrams),
                dim=50,
                thread=os.cpu_count(),
                verbose=0,
                **{"minn": 2, "maxn": 5} if subwords else {},
            )

    def predict(self, texts):
        labels, _ = self.model.predict([" ".join(words(text)) for text in texts])
        return [label[0].removeprefix("__label__") for label in labels]

    def predict_proba(self, texts):
        """Of the best label alone."""
        return self.model.predict([" ".join(words(text)) for text in texts])[1]

    def size(self):
        return self.model.get_input_matrix().nbytes


class VowpalWabbit:
    """One against all, with bigrams, 24 bits and 3 passes, on shuffled rows."""

    def __init__(self, path):
        import vowpalwabbit

        rows = list(zip(*read_jsonl(path), strict=True))
        random.Random(0).shuffle(rows)
        self.labels, self.folder = sorted({label for _, label in rows}), Path(tempfile.mkdtemp(dir=CACHE))
        lines = (f"{self.labels.index(label) + 1} | {' '.join(words(text))}\n" for text, label in rows)
        (self.folder / "train").write_text("".join(lines), encoding="utf-8")
        settings = f"--oaa {len(self.labels)} --ngram 2 -b 24 --passes 3 --holdout_off --loss_function hinge --quiet"
        files = ["-d", self.folder / "train", "--cache_file", self.folder / "cache", "-f", self.folder / "model"]
        vowpalwabbit.Workspace(settings, arg_list=list(map(str, files))).finish()

    def predict(self, texts):
        import vowpalwabbit

        model = vowpalwabbit.Workspace(arg_list=["-i", str(self.folder / "model"), "-t", "--quiet"])
        return [self.labels[model.predict(f"| {' '.join(words(text))}") - 1] for text in texts]

    def size(self):
        size = (self.folder / "model").stat().st_size
        shutil.rmtree(self.folder)
        return size


class MLlib:
    """RegexTokenizer, HashingTF, IDF and complement NaiveBayes, on unigrams, at local[2] unless given a session."""

    def __init__(self, path, spark=None):
        from pyspark.ml import Pipeline
        from pyspark.ml.classification import NaiveBayes
        from pyspark.ml.feature import IDF, HashingTF, RegexTokenizer, StringIndexer

        from howdah.spark import session

        self.session = None if spark else session("local[2]", {"spark.driver.memory": "4g"})
        self.spark = spark or self.session.__enter__()
        stages = [
            StringIndexer(inputCol="label", outputCol="index", handleInvalid="keep"),
            RegexTokenizer(inputCol="text", outputCol="words", pattern=r"\W+"),
            HashingTF(inputCol="words", outputCol="counts"),
            IDF(inputCol="counts", outputCol="features"),
            NaiveBayes(labelCol="index", modelType="complement"),
        ]
        self.model = Pipeline(stages=stages).fit(self.spark.read.schema("label string, text string").json(str(path)))

    def predict(self, texts):
        answers = self.model.transform(self.spark.createDataFrame([(text,) for text in texts], ["text"]))
        labels = self.model.stages[0].labels
        return [labels[int(row.prediction)] for row in answers.select("prediction").collect()]

    def size(self):
        return 8 * self.model.stages[-1].theta.toArray().size

    def other_megabytes(self):
        status = Path(f"/proc/{self.spark._jvm.ProcessHandle.current().pid()}/status").read_text()
        return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) * 1024 / 1e6


def compared(name, started, train, test, *arguments):
    """Prints the seconds since the process was `started`, the peak MB, the model's MB, and the accuracy."""
    model = globals()[name](train, *arguments)
    seconds, peak = time.time() - float(started), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
    peak += model.other_megabytes() if hasattr(model, "other_megabytes") else 0
    texts, labels = read_jsonl(test)
    accuracy = fmean(answer == label for answer, label in zip(model.predict(texts), labels, strict=True))
    print(seconds, peak, (model.size() if hasattr(model, "size") else len(pickle.dumps(model))) / 1e6, accuracy)


if __name__ == "__main__":
    import benchmarks.peers  # so that pickle finds `words`

    getattr(benchmarks.peers, sys.argv[1])(*sys.argv[2:])
