"""The page for labelling, driven through its own requests: how soon a text comes, and how good the labels are."""

import json
import subprocess
import time
from contextlib import contextmanager
from http.client import HTTPConnection
from statistics import fmean, quantiles
from urllib.parse import urlsplit

import howdah
from benchmarks.corpora import CACHE, POOLS, cached, pool_of, read_jsonl, short_rows, suite
from benchmarks.measure import HOWDAH, markdown
from benchmarks.unlabelled import SEEDS, by_suggest, only

ANSWERS = 200


class Page:
    def __init__(self, address):
        self.address = urlsplit(address)
        self.connection = HTTPConnection(self.address.netloc)

    def ask(self, method, path, body=None):
        headers = {"Content-Type": "application/json"}
        self.connection.request(method, f"{self.address.path}api/{path}", body and json.dumps(body), headers)
        response = self.connection.getresponse()
        content = response.read()
        assert response.status == 200, content
        return json.loads(content)

    def first_card(self):
        while self.ask("GET", "status")["stage"] != "ready":
            time.sleep(0.02)
        return self.ask("POST", "next")["card"]

    def answer(self, card, label):
        return self.ask("PUT", f"texts/{card['key']}", {"answer": [label], "wants_next": True})["card"]


@contextmanager
def page_for(source, output):
    output.unlink(missing_ok=True)
    command = [*HOWDAH, "label", source, "-o", output, "--no-browser", "--label-column", "none"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield Page(server.stderr.readline().split()[-1])
        finally:
            server.terminate()


def waits(source, pause):
    """Seconds to the first text, and for each of 600 answers. `pause` is the time that a person takes to read."""
    labels, start, seconds = read_jsonl(source)[1], time.perf_counter(), []
    with page_for(source, CACHE / "labels.csv") as page:
        card = page.first_card()
        first = time.perf_counter() - start
        while len(seconds) < 600:
            time.sleep(pause if len(seconds) < 50 or len(seconds) >= 500 else 0)
            start = time.perf_counter()
            card = page.answer(card, labels[int(card["id"])])
            seconds.append(time.perf_counter() - start)
    return first, seconds


def speed():
    def reviews():
        return (row for part in ("train", "test") for row in zip(*read_jsonl(suite("imdb", part)), strict=True))

    short = cached("short50000.jsonl", lambda: zip(*short_rows(50_000), strict=True))
    for name, source in {"bank requests": short, "film reviews": cached("imdb.jsonl", reviews)}.items():
        for pause in (0.25, 0):
            first, seconds = waits(source, pause)
            tails = (f"{1000 * quantiles(some, n=20)[-1]:.0f}" for some in (seconds[:50], seconds[500:]))
            yield [f"{len(read_jsonl(source)[1]):,} {name}", f"{pause:g}", f"{first:.1f}", *tails]


def accuracies(name, seed):
    (texts, labels), test = pool_of(name, seed)
    source, rows = cached(f"pool-{name}-{seed}.jsonl", lambda: zip(texts, labels, strict=True)), []
    with page_for(source, CACHE / "labels.csv") as page:
        card = page.first_card()
        while len(rows) < ANSWERS:
            rows.append(int(card["id"]))
            card = page.answer(card, labels[rows[-1]])
    for chosen in (rows, by_suggest(texts, labels)):
        yield 100 * howdah.train(texts, only(labels, chosen), unlabelled=texts).evaluate(*test).accuracy


def main():
    headings = ["input", "pause, s", "first text, s", "next text at the start, ms", "after 500 answers, ms"]
    print(markdown(headings, list(speed())))
    means = {name: [fmean(own) for own in zip(*(accuracies(name, x) for x in SEEDS), strict=True)] for name in POOLS}
    means["mean"] = [fmean(own) for own in zip(*means.values(), strict=True)]
    rows = [[name, *(f"{value:.1f}" for value in own)] for name, own in means.items()]
    print(markdown([f"accuracy at {ANSWERS} labels", "the page", "`suggest`"], rows))


if __name__ == "__main__":
    main()
