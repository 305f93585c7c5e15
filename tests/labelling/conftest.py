import csv
import json
import subprocess
from contextlib import ExitStack
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest

import howdah
from howdah.serve.labelling.running import serving
from howdah.settings import Settings
from tests.samples import tickets


def save_csv(path, rows):
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def saved_rows(path):
    with open(path, newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


class Client:
    """Sends the page's own requests."""

    def __init__(self, session, address):
        self.session, self.address = session, address
        session.latest_model()

    def send(self, method, path, body=None, **headers):
        content = None if body is None else json.dumps(body).encode()
        url = path if path.startswith("http") else f"{self.address}api/{path}"
        request = Request(url, content, {"Content-Type": "application/json", **headers}, method=method)
        try:
            return build_opener(ProxyHandler({})).open(request)
        except HTTPError as refusal:
            return refusal

    def __call__(self, method, path, body=None):
        result = json.load(response := self.send(method, path, body))
        if response.status != 200:
            raise howdah.HowdahError(result["detail"])
        return result

    def next(self):
        return self("POST", "next")["card"]

    def answer(self, card, answer):
        return self("PUT", f"texts/{card['key']}", {"answer": answer, "earlier": card["answer"]})["answer"]

    def download(self, what, folder):
        response = self.send("GET", what)
        assert response.status == 200, response.read()
        (path := folder / response.headers.get_filename()).write_bytes(response.read())
        return path


@pytest.fixture
def unlabelled(tmp_path):
    return save_csv(
        tmp_path / "tickets.csv", [["text", "team"], *([text, f"t{row}"] for row, text in enumerate(tickets()[0]))]
    )


@pytest.fixture
def served(tmp_path):
    """Starts a server in this process, and stops the one before."""
    with ExitStack() as stack:

        def serve(source, labels=(), multi_label=False, output="labels.csv", fields=(), **options):
            stack.close()
            settings, corpus = Settings(multi_label=multi_label, fields=fields), howdah.read(source, **options)
            return Client(*stack.enter_context(serving(corpus, tmp_path / output, labels, settings, 0, False, 2)))

        yield serve


@pytest.fixture
def started(cli):
    """Starts the command, and gives its process and the address."""
    processes = []

    def start(*arguments):
        line = cli.line("label", *arguments, "--no-browser")
        processes.append(process := subprocess.Popen(line, cwd=cli.folder, stderr=subprocess.PIPE, text=True))
        return process, process.stderr.readline().split()[-1]

    yield start
    for process in processes:
        process.kill()
        process.wait()
