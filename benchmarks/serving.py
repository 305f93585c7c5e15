"""Latency: of starting, of one text in process, and of a real server under 32 clients on loopback."""

import asyncio
import json
import socket
import subprocess
import sys
import time
import timeit

import numpy as np

import howdah
from benchmarks import peers
from benchmarks.corpora import CACHE, newsgroups_times, read_jsonl, suite
from benchmarks.measure import HOWDAH, markdown, run

CLIENTS, REQUESTS = 32, 500


def microseconds(model, texts):
    return min(timeit.repeat(lambda: [model.predict([text]) for text in texts], number=1, repeat=3)) / len(texts) * 1e6


async def load(port, texts, replace_model):
    latencies, failures = [], 0

    async def client(number):
        nonlocal failures
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for turn in range(REQUESTS):
            if (number, turn) == (0, REQUESTS // 2):
                replace_model()
            body = json.dumps({"texts": [texts[(number + turn) % len(texts)]]}).encode()
            start = time.perf_counter()
            head = b"POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: %d"
            writer.write(head % len(body) + b"\r\n\r\n" + body)
            headers = await reader.readuntil(b"\r\n\r\n")
            await reader.readexactly(int(headers.partition(b"content-length:")[2].split()[0]))
            latencies.append(time.perf_counter() - start)
            failures += not headers.startswith(b"HTTP/1.1 200")
        writer.close()

    start = time.perf_counter()
    await asyncio.wait_for(asyncio.gather(*map(client, range(CLIENTS))), 300)
    rate, (median, p99) = len(latencies) / (time.perf_counter() - start), np.percentile(latencies, [50, 99]) * 1000
    return [f"{len(latencies):,}", failures, f"{rate:,.0f}", f"{median:.0f}", f"{p99:.0f}"]


def served(model, texts):
    model.save(path := CACHE / "served.howdah")
    model.save(newer := CACHE / "newer.howdah")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([*HOWDAH, "serve", path, "--port", str(port)], stderr=subprocess.DEVNULL) as server:
        try:
            time.sleep(3)  # for it to start
            return asyncio.run(load(port, texts, lambda: newer.replace(path)))
        finally:
            server.kill()


def main():
    commands = {
        "`howdah --help`": [*HOWDAH, "--help"],
        "`import numpy, pyarrow`": [sys.executable, "-c", "import numpy, pyarrow"],
    }
    print(markdown(["start", "seconds"], [[name, f"{run(line, 9).seconds:.2f}"] for name, line in commands.items()]))
    train, texts = suite("20ng", "train"), [text[-200:] for text in read_jsonl(suite("20ng", "test"))[0][::20]]
    model, rows = howdah.train(howdah.read(train)), []
    for name, ours in [("20ng", model), ("x10", howdah.train(howdah.read(newsgroups_times(10))))]:
        rows.append([f"Howdah, {name}", f"{ours.features:,}", f"{microseconds(ours, texts):,.0f}"])
    for ngrams in (1, 2):
        theirs = peers.scikit_learn(train, ngrams)
        rows.append(
            [
                f"scikit-learn, 20ng, n-grams to {ngrams}",
                f"{theirs[-1].n_features_in_:,}",
                f"{microseconds(theirs, texts[:30]):,.0f}",
            ]
        )
    print(markdown(["one text of 200 characters", "features", "microseconds"], rows))
    print(markdown(["requests", "failed", "a second", "median ms", "p99 ms"], [served(model, texts)]))


if __name__ == "__main__":
    main()
