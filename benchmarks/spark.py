"""Training on Spark beside MLlib, in one warm local[2] session, and the driver's memory as the corpus grows."""

import sys
import time

import howdah
import howdah.spark
from benchmarks.corpora import newsgroups_times, suite
from benchmarks.measure import markdown, run


def mllib(spark, path):
    from pyspark.ml import Pipeline
    from pyspark.ml.classification import NaiveBayes
    from pyspark.ml.feature import IDF, HashingTF, RegexTokenizer, StringIndexer

    stages = [
        StringIndexer(inputCol="label", outputCol="index"),
        RegexTokenizer(inputCol="text", outputCol="words", pattern=r"\W+"),
        HashingTF(inputCol="words", outputCol="counts"),
        IDF(inputCol="counts", outputCol="features"),
        NaiveBayes(labelCol="index", modelType="complement"),
    ]
    return Pipeline(stages=stages).fit(spark.read.schema("label string, text string").json(str(path)))


def ours(_, path):
    return howdah.spark.train(howdah.read(path), algorithm="cbayes", alpha=1, ngrams=1)


def driver_megabytes(path, copies):
    """The peak of the driver's Python, which is where Howdah holds anything."""
    import resource

    with howdah.spark.session("local[2]"):
        howdah.spark.train(howdah.read(*[path] * int(copies)))
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 // 10**6)


def main():
    small, large, rows = suite("20ng", "train"), newsgroups_times(10), []
    with howdah.spark.session("local[2]", {"spark.driver.memory": "4g"}) as spark:
        for name, fit in [("Howdah", ours), ("MLlib", mllib)]:
            fit(spark, small)
            times = []
            for _ in range(3):
                start = time.perf_counter()
                fit(spark, large)
                times.append(time.perf_counter() - start)
            rows.append([name, f"{sorted(times)[1]:.1f}"])
    print(markdown(["x10, unigrams", "seconds"], rows))
    code = "import sys; from benchmarks.spark import driver_megabytes; driver_megabytes(*sys.argv[1:])"
    rows = [[copies, run([sys.executable, "-c", code, small, copies]).output] for copies in (2, 20)]
    print(markdown(["copies of 20 Newsgroups", "driver's peak MB"], rows))


if __name__ == "__main__":
    main()
