"""Takes the manual's pictures of the page for labelling and of the report, both from the example tickets."""

import json
import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import howdah
from howdah.operations.label.views import card
from howdah.serve.labelling.running import serving
from howdah.settings import Settings

ROOT = Path(__file__).parent.parent
TICKETS = ROOT / "examples/tickets"
PICTURES = ROOT / "docs/pictures"
ANSWERS = 120


def of_labelling(browser, folder):
    rows = map(json.loads, (TICKETS / "train.jsonl").read_text().splitlines())
    truths = {row["text"]: row["label"] for row in rows}
    corpus = howdah.read(shutil.copy(TICKETS / "unlabelled.csv", f"{folder}/tickets.csv"))
    with serving(corpus, f"{folder}/labels.csv", [], Settings(), 0, False, 2) as (session, address):
        for _ in range(ANSWERS):
            key = session.next_key()
            session.answer(key, (truths[card(session, key)["text"]],), None)
            session.latest_model()
        page = browser.new_page(viewport={"width": 1100, "height": 620})
        page.goto(address)
        page.wait_for_selector("#choices button")
        page.keyboard.press("?")
        page.wait_for_selector("#text mark")
        page.evaluate("document.activeElement.blur()")
        page.screenshot(path=PICTURES / "labelling.png")


def of_the_report(browser, folder):
    report = Path(folder, "report.html")
    howdah.train(howdah.read(TICKETS / "train.jsonl")).evaluate(howdah.read(TICKETS / "test.jsonl"), report=report)
    page = browser.new_page(viewport={"width": 1100, "height": 660})
    page.goto(report.as_uri())
    page.click("[data-confusion]")
    page.screenshot(path=PICTURES / "report.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        of_labelling(browser, folder)
        of_the_report(browser, folder)
