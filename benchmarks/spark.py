"""Training on Spark beside MLlib, in one warm local[2] session, and the driver's memory as the corpus grows."""

import sys
from functools import partial

import howdah
import howdah.spark
from benchmarks.corpora import newsgroups_times, suite
from benchmarks.measure import markdown, run, timed_in_turn
from benchmarks.peers import MLlib


def ours(path, _):
    return howdah.spark.train(howdah.read(path), algorithm="cbayes", alpha=1, ngrams=1)


def driver_megabytes(path, copies):
    """The peak of the driver's Python, which is where Howdah holds anything."""
    import resource

    with howdah.spark.session("local[2]"):
        howdah.spark.train(howdah.read(*[path] * int(copies)))
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 // 10**6)


def main():
    small, large = suite("20ng", "train"), newsgroups_times(10)
    with howdah.spark.session("local[2]", {"spark.driver.memory": "4g"}) as spark:
        fits = [partial(fit, large, spark) for fit in (ours, MLlib)]
        timed_in_turn(fits, 1)  # warms the JVM, and starts Python's workers
        howdah_seconds, mllib_seconds = timed_in_turn(fits, 3)
    row = [f"{seconds:.1f}" for seconds in (howdah_seconds, mllib_seconds, mllib_seconds / howdah_seconds)]
    print(markdown(["x10, unigrams: Howdah, s", "MLlib, s", "times faster"], [row]))
    code = "import sys; from benchmarks.spark import driver_megabytes; driver_megabytes(*sys.argv[1:])"
    rows = [[copies, run([sys.executable, "-c", code, small, copies]).output] for copies in (2, 20)]
    print(markdown(["copies of 20 Newsgroups", "driver's peak MB"], rows))


if __name__ == "__main__":
    main()
