"""Takes the manual's picture of the page for labelling, after 120 answers to the example tickets."""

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
ANSWERS = 120


def main():
    rows = list(map(json.loads, (ROOT / "examples/tickets/train.jsonl").read_text().splitlines()))
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        corpus = howdah.read(
            shutil.copy(ROOT / "examples/tickets/train.jsonl", f"{folder}/tickets.jsonl"), label_column="none"
        )
        truths = {row["text"]: row["label"] for row in rows}
        with serving(corpus, f"{folder}/labels.csv", [], Settings(), 0, False, 2) as (session, address):
            for _ in range(ANSWERS):
                key = session.next_key()
                session.answer(key, (truths[card(session, key)["text"]],), None)
                session.latest_model()
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1100, "height": 620})
            page.goto(address)
            page.wait_for_selector("#choices button")
            page.keyboard.press("?")
            page.wait_for_selector("#text mark")
            page.evaluate("document.activeElement.blur()")
            page.screenshot(path=ROOT / "docs/labelling.png")


if __name__ == "__main__":
    main()
