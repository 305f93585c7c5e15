"""The state of one person's labelling. Any thread may call it, and one of its own learns in the background."""

import threading
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Final, Literal, NamedTuple

import numpy as np

from howdah.core.state import State
from howdah.corpus.read import Files
from howdah.documents.corpus import Request
from howdah.documents.remembered import Remembered
from howdah.errors import HowdahError
from howdah.operations.label.learning import ROUND, Learner
from howdah.operations.label.naming import checked_labels
from howdah.operations.label.progress import Point, earlier_sizes
from howdah.operations.label.rows import Key, Labels, Rows
from howdah.operations.label.saving import Record, Sheet
from howdah.operations.suggest.rounds import Round
from howdah.settings import Settings

SKIPPED: Final = "skipped"
Answer = Labels | Literal["skipped"] | None
MOST_ON_SCREEN = 8  # texts that were handed out last, which another tab does not get


class Conflict(HowdahError):
    """Another tab has answered the same text."""


class Learned(NamedTuple):
    changes: int  # how many there had been when it started
    model: State | None
    round: Round


class Session:
    rows: Rows
    learner: Learner
    learned: Learned

    def __init__(self, corpus: Files, sheet: Sheet, labels: Sequence[str], settings: Settings, threads: int) -> None:
        self.corpus, self.sheet, self.settings, self._threads = corpus, sheet, settings, threads
        self._offered = checked_labels(labels, [], settings.multi_label)  # even while no text has them
        self.names = list(self._offered)  # in the order in which they came
        self.request = Request(
            threads=threads, multi_label=settings.multi_label, labels_optional=True, fields=sheet.fields
        )
        self.curve: dict[int, Point] = {}  # by the number of labelled texts
        self.stage = "reading"  # then "preparing" and "ready", and at last "closed" or "failed"
        self.problem: str | None = None
        self.changes = 0  # to the sheet
        self._on_screen: deque[Key] = deque(maxlen=MOST_ON_SCREEN)
        self._lock = threading.Condition()

    def read(self) -> None:
        self.rows = Rows.of(self.corpus, self.request)
        if self.records and not any(map(self.rows.find, self.records)):
            raise HowdahError(
                f"{self.sheet.path} has none of the texts of {self.corpus.name}. Give this input another -o."
            )
        met = [own for record in self.sheet.records.values() for own in record.labels or ()]
        met += [own for labels in self.rows.labelled.values() for own in labels]
        self._offered = checked_labels(self._offered, list(dict.fromkeys(met)), self.settings.multi_label)
        self.names = list(self._offered)
        new = {key: labels for key, labels in self.rows.labelled.items() if key not in self.sheet.records}
        self._save({key: replace(self._record(key), labels=labels) for key, labels in new.items()})
        self.stage = "preparing"

    @contextmanager
    def learning(self) -> Iterator[None]:
        thread = threading.Thread(target=self._keep_learning, daemon=True)
        thread.start()
        try:
            yield
        finally:
            with self._lock:
                self.stage = "closed"
                self._lock.notify_all()
            thread.join()

    @property
    def records(self) -> dict[Key, Record]:
        """It never changes. An answer puts another in its place."""
        return self.sheet.records

    @property
    def counts(self) -> dict[str, int]:
        counts = Counter(label for record in self.records.values() for label in record.labels or ())
        return {name: counts[name] for name in self.names}

    @property
    def is_learning(self) -> bool:
        return self.learned.changes < self.changes

    def record(self, key: Key) -> Record:
        return self.records.get(key) or self._record(key)

    def next_key(self) -> Key | None:
        """The text to ask about, or None if all are answered."""
        with self._lock:
            self._wait_for(self.changes - ROUND + 1)
            keys = (int(self.learned.round.candidates.written_hashes[place]) for place in self.learned.round)
            key = next((key for key in keys if key not in self.records and key not in self._on_screen), None)
            if key is None:  # the near-copies are left, and what is on a screen
                key = next(self.rows.without([*self.records, *self._on_screen]), None)
            if key is None:
                return next((key for key in self._on_screen if key not in self.records), None)
            self._on_screen.append(key)
            return key

    def answer(self, key: Key, answer: Answer, earlier: Answer) -> None:
        """`earlier` is what the page took the text's answer to be."""
        with self._lock:
            if isinstance(answer, tuple):
                answer = tuple(sorted(checked_labels(answer, self.names, self.settings.multi_label)))
                if len(answer) != 1 and not self.settings.multi_label:
                    raise HowdahError("A text has one label. For several, start `howdah label` with --multi-label.")
            earlier = tuple(sorted(earlier)) if isinstance(earlier, tuple) else earlier
            if self.answer_to(key) not in (earlier, answer):
                raise Conflict("This text was answered in another tab meanwhile.")
            if answer is None and key in self.rows.labelled:  # or the input's label would come back at the next start
                answer = SKIPPED
            labels = answer if isinstance(answer, tuple) else None
            self._save({key: None if answer is None else replace(self.record(key), labels=labels)})
            if key in self._on_screen:
                self._on_screen.remove(key)
            if answer is None:
                self._on_screen.append(key)

    def answer_to(self, key: Key) -> Answer:
        if (record := self.records.get(key)) is None:
            return None
        return SKIPPED if record.labels is None else record.labels

    def rename(self, old: str, new: str) -> str:
        """Returns the new name as it is spelled. If a label has it already, the two are joined."""
        with self._lock:
            if old not in self.names:
                raise Conflict("This label was renamed in another tab meanwhile.")
            (new,) = checked_labels([new], [name for name in self.names if name != old], self.settings.multi_label)
            names = list(dict.fromkeys(new if name == old else name for name in self.names))
            changes: dict[Key, Record | None] = {
                key: replace(record, labels=tuple(sorted({new if own == old else own for own in record.labels})))
                for key, record in self.records.items()
                if record.labels and old in record.labels
            }
            self._save(changes)
            self.names, self._offered = names, tuple(new if name == old else name for name in self._offered)
            return new

    def catch_up(self, key: Key) -> None:
        """After an answer is taken back, its text gets guesses again once the model has forgotten it."""
        if key not in self.records and key in self._on_screen:
            self.latest_model()

    def latest_model(self) -> State | None:
        """Waits for one that has learned every answer."""
        with self._lock:
            self._wait_for(self.changes)
            return self.learned.model

    def _record(self, key: Key) -> Record:
        if (found := self.rows.find(key)) is None:
            raise HowdahError("There is no such text.")
        return Record(*found, labels=None)

    def _save(self, changes: dict[Key, Record | None]) -> None:
        with self._lock:
            self.sheet.change(changes)
            in_use = dict.fromkeys(label for record in self.records.values() for label in record.labels or ())
            self.names = [
                name for name in dict.fromkeys([*self.names, *in_use]) if name in in_use or name in self._offered
            ]
            self.changes += 1
            self._lock.notify_all()

    def _wait_for(self, changes: int) -> None:
        self._lock.wait_for(
            lambda: self.stage in ("closed", "failed") or (self.stage == "ready" and self.learned.changes >= changes)
        )
        if self.stage != "ready":
            raise HowdahError(self.problem or "Howdah has been stopped.")

    def _keep_learning(self) -> None:
        try:
            remembered = Remembered.agreed(self.corpus.tally.remembered)
            self.learner = Learner.of(self.rows, self.settings, remembered, self._threads)
            self._learn()
            to_draw = earlier_sizes(len(self._labelled()))  # after a restart, the curve is drawn again
            while self.stage == "ready":
                if self.is_learning:
                    self._learn()
                elif to_draw:
                    records = self._labelled()[: to_draw.pop()]
                    self._note_progress(self.learner.model(records), len(records))
                with self._lock:
                    self._lock.wait_for(lambda: self.stage != "ready" or self.is_learning or to_draw)
        except BaseException as error:
            with self._lock:
                self.stage = "failed"
                self.problem = f"Howdah cannot go on learning: {error or type(error).__name__}"
                self._lock.notify_all()
            raise

    def _labelled(self) -> list[Record]:
        return [record for record in self.records.values() if record.labels is not None]

    def _learn(self) -> None:
        with self._lock:
            changes = self.changes
            records = self.records
            labelled = self._labelled()
        model = self.learner.model(labelled)
        round = self.learner.round(model, [record.text for record in records.values()])
        with self._lock:
            since = np.array([*(self.records.keys() - records.keys()), *self._on_screen], np.uint64)
            for place in np.flatnonzero(np.isin(round.candidates.written_hashes, since)).tolist():
                round.take(place)
            self.curve = {size: point for size, point in self.curve.items() if size <= len(labelled)}
            self._note_progress(model, len(labelled))
            self.learned = Learned(changes, model, round)
            self.stage = "ready" if self.stage == "preparing" else self.stage
            self._lock.notify_all()

    def _note_progress(self, model: State | None, labelled: int) -> None:
        if point := Point.of(model, labelled):
            self.curve = self.curve | {labelled: point}
