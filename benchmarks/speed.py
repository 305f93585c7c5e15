"""Training and prediction beside scikit-learn and fastText, by threads, and by script."""

import random
import string
from functools import partial

import pyarrow as pa

import howdah
from benchmarks import peers
from benchmarks.corpora import CACHE, newsgroups_times, read_jsonl, suite
from benchmarks.measure import FIXED, FIXED_FLAGS, HOWDAH, markdown, peer, run, timed, timed_in_turn
from howdah.documents.memory import cut_by_bytes
from howdah.kernels.bag import Bag
from howdah.kernels.texts import Texts
from howdah.parallel import map_in_threads

CYRILLIC = "абцдефгхийклмнопярстувшжыз"


def beside(task, ours, theirs):
    return [task, f"{ours:.2f}", f"{theirs:.1f}", f"{theirs / ours:.0f}"]


def whole_processes():
    cases = [("20ng", suite("20ng", "train"), 2), ("x10", newsgroups_times(10), 1), ("x10", newsgroups_times(10), 2)]
    for name, path, ngrams in cases:
        ours = run([*HOWDAH, "train", path, "-o", CACHE / "model.howdah", *(FIXED_FLAGS if ngrams == 1 else [])], 5)
        theirs = run(peer("scikit_learn", path, ngrams))
        task = f"train {name}, {'unigrams' if ngrams == 1 else 'no options'}, whole process"
        yield beside(f"{task} ({ours.megabytes:,.0f} MB against {theirs.megabytes:,.0f})", ours.seconds, theirs.seconds)


def in_memory(texts, labels):
    arrays = pa.array(texts), pa.array(labels)
    ours, theirs = (
        timed(lambda: howdah.train(*arrays, **FIXED), 5),
        timed(lambda: peers.bayes_pipeline(1).fit(texts, labels)),
    )
    yield beside("train x10, unigrams, from memory", ours, theirs)
    train, queries = suite("20ng", "train"), read_jsonl(suite("20ng", "test"))[0] * 3
    array = pa.array(queries)
    for ngrams in (1, 2):
        model, pipeline = howdah.train(howdah.read(train), ngrams=ngrams), peers.scikit_learn(train, ngrams)
        ours, theirs = timed(model.predict, 7, array), timed(pipeline.predict, 1, queries)
        yield beside(f"predict {array.nbytes / 1e6:.0f} MB, n-grams to {ngrams}, from memory", ours, theirs)


def beside_fasttext():
    """fastText predicts on one thread. It gets its words ready cut, and its speed does not depend on its epochs."""
    for name, ngrams in [("20ng", 1), ("20ng", 2), ("imdb", 2), ("banking77", 2)]:
        train, queries = suite(name, "train"), read_jsonl(suite(name, "test"))[0]
        queries *= -(-20_000 // len(queries))
        model, fasttext = howdah.train(howdah.read(train), ngrams=ngrams), peers.FastText(train, ngrams, epochs=1).model
        cut = [" ".join(peers.words(text)) for text in queries]
        tasks = {
            f"{name}, n-grams to {ngrams}": (
                partial(model.predict, pa.array(queries), threads=1),
                partial(fasttext.predict, cut),
            )
        }
        if name == "banking77":
            tasks["the same, one at a time"] = partial(singly, model, queries), partial(singly, fasttext, cut)
        for task, functions in tasks.items():
            ours, theirs = (seconds * 1e6 / len(queries) for seconds in timed_in_turn(functions, 5))
            yield [task, f"{ours:.2f}", f"{theirs:.1f}", f"{theirs / ours:.1f}"]


def singly(model, texts):
    for text in texts:
        model.predict([text])


def tokenize(texts, threads):
    def identify(part):
        Bag(2, 1).identify(Texts.from_arrow(part))

    list(map_in_threads(identify, cut_by_bytes(texts), threads))


def by_threads(texts, labels):
    texts, labels = pa.array(texts), pa.array(labels)
    tasks = {
        "tokenize only": partial(tokenize, texts),
        "train, unigrams": partial(howdah.train, texts, labels, **FIXED),
        "train, no options": partial(howdah.train, texts, labels),
        "predict, unigrams": partial(howdah.train(texts, labels, **FIXED).predict, texts),
    }
    seconds = timed_in_turn([partial(task, threads=threads) for task in tasks.values() for threads in (1, 2)], 9)
    for name, one, two in zip(tasks, seconds[::2], seconds[1::2], strict=True):
        speeds = (f"{texts.nbytes / t / 1e6:.0f}" for t in (one, two))
        yield [name, *speeds, f"{one / two:.2f}", f"{seconds[0] / one:.0%}"]


def by_script():
    """Cyrillic is 20 Newsgroups letter for letter. Chinese is news titles, forty of one label to a document."""
    english, groups = read_jsonl(suite("20ng", "train"))
    letters = str.maketrans(string.ascii_letters, CYRILLIC + CYRILLIC.upper())
    titles, topics = read_jsonl(suite("thucnews-titles", "train"))
    pools = {topic: [title for title, own in zip(titles, topics, strict=True) if own == topic] for topic in set(topics)}
    chinese = ["。".join(random.Random(seed).choices(pools[topic], k=40)) for seed, topic in enumerate(topics)]
    corpora = {"English": (english, groups), "Cyrillic": ([text.translate(letters) for text in english], groups)}
    corpora["Chinese"] = chinese, topics
    tasks = []
    for texts, labels in corpora.values():
        copies = round(110e6 / pa.array(texts).nbytes)
        texts, labels = pa.array(texts * copies), pa.array(labels * copies)
        train = partial(howdah.train, texts, labels, **FIXED)
        tasks += [(train, texts.nbytes), (partial(train().predict, texts), texts.nbytes)]
    functions, sizes = zip(*tasks, strict=True)
    speeds = [f"{size / t / 1e6:.0f}" for size, t in zip(sizes, timed_in_turn(functions, 9), strict=True)]
    return list(zip(corpora, speeds[::2], speeds[1::2], strict=True))


def main():
    corpus = read_jsonl(newsgroups_times(10))
    print(markdown(["", "Howdah, s", "scikit-learn, s", "times faster"], [*whole_processes(), *in_memory(*corpus)]))
    print(markdown(["microseconds for a text", "Howdah", "fastText", "times faster"], list(beside_fasttext())))
    headings = ["x10 from memory", "MB/s, one thread", "two", "gain", "share of tokenizing's speed"]
    print(markdown(headings, list(by_threads(*corpus))))
    print(markdown(["unigrams", "train, MB/s", "predict, MB/s"], by_script()))


if __name__ == "__main__":
    main()
