"""Turns a text into a vector of whole numbers. Each is run alone, so that its batch cannot change it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

import numpy as np
import xxhash

from howdah.arrays import Array
from howdah.encoder.files import WIDEST_WINDOW, Conventions, EncoderFiles
from howdah.errors import HowdahError, listed
from howdah.extras import require

UNIT = 2**14  # the length of a vector
MOST_TOKENS = 1024  # of a text, in all its windows together
CHARACTERS_FOR_A_TOKEN = 20  # more than any text needs, so that the rest need not be tokenized
INPUTS = ("input_ids", "attention_mask", "token_type_ids", "position_ids")
# It is part of the model format.
PROBE = "Where is order 4711? Die Lieferung fehlt, 包裹还没有到. I was charged twice, and would like my money back!"


class Encoder:
    """Threads can share it."""

    def __init__(self, files: EncoderFiles, as_in_format_2: bool = False) -> None:
        """Format 2 read one window of a text, and knew no prompt."""
        runtime, tokenizers = (require(module, "encoder") for module in ("onnxruntime", "tokenizers"))
        runtime.disable_telemetry_events()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4  # its errors come as exceptions too
        self.files = files
        self.remembered: dict[int, Array] = {}  # the vectors of training texts, by a hash of what was read
        self._conventions = Conventions(*files.conventions[:2]) if as_in_format_2 else files.conventions
        with self._running():
            self._session = runtime.InferenceSession(files.weights, options, ["CPUExecutionProvider"])
            self._inputs = [own.name for own in self._session.get_inputs()]
            if unknown := [name for name in self._inputs if name not in INPUTS]:
                raise ValueError(f"it takes {listed(unknown)}, and Howdah gives only {listed(INPUTS)}")
            self._tokenizer = tokenizers.Tokenizer.from_str(json.dumps(self._conventions.tokenizer)).compile()
            self._head, self._tail = self._frame()
            stated = self._conventions.tokenizer["truncation"]["max_length"]
            self._room = (stated if as_in_format_2 else min(stated, WIDEST_WINDOW)) - self._head - self._tail
            if self._room < 1:
                raise ValueError(f"its length of {stated} leaves no room for a text")
        self._most_tokens = self._room if as_in_format_2 else MOST_TOKENS
        self.most_characters = CHARACTERS_FOR_A_TOKEN * (stated if as_in_format_2 else MOST_TOKENS)
        self.size = len(self.vector("text"))

    def _frame(self) -> tuple[int, int]:
        """How many tokens stand before a text, the prompt's included, and how many after it."""
        bare = self._ids("text", with_marks=False)
        framed = self._ids("text")
        marks_before = framed.index(bare[0])
        prompt = self._ids(self._conventions.prompt.rstrip(), with_marks=False)
        return marks_before + len(prompt), len(framed) - marks_before - len(bare)

    def _ids(self, text: str, with_marks: bool = True) -> list[int]:
        text = text.lower() if self._conventions.lower_case else text
        return list(self._tokenizer.encode(text, add_special_tokens=with_marks, truncation=None).ids)

    @cached_property
    def probe(self) -> str:
        """A hash of some fixed texts' vectors. It differs where the runtime or the processor rounds in another way.

        One text would not do: an encoder in whole numbers gives many the same vector under either rounding.
        """
        words = PROBE.split() * 2
        texts = (" ".join(words[start : 2 * start + 1]) for start in range(len(words) // 2))
        return xxhash.xxh3_64_hexdigest(b"".join(self._direction(text).tobytes() for text in texts))

    def vector(self, text: str) -> Array:
        direction = self._direction(text)
        whole: Array = np.rint(direction * (UNIT / _length(direction))).astype(np.int16)
        return whole

    def _direction(self, text: str) -> Array:
        """A long text is cut into windows of equal size, and gets the mean direction of theirs."""
        with self._running():
            ids = np.array(self._ids(self._conventions.prompt + text[: self.most_characters]), np.int64)
            head, body, tail = np.split(ids, [self._head, len(ids) - self._tail])
            body = body[: self._most_tokens]
            windows = np.array_split(body, max(-(-len(body) // self._room), 1))
            vectors = [self._pooled(np.concatenate([head, window, tail])[None]) for window in windows]
        return vectors[0] if len(vectors) == 1 else np.sum([own / _length(own) for own in vectors], axis=0)

    def _pooled(self, ids: Array) -> Array:
        values = (ids, np.ones_like(ids), np.zeros_like(ids), np.arange(ids.size, dtype=np.int64)[None])
        inputs = {name: value for name, value in zip(INPUTS, values, strict=True) if name in self._inputs}
        tokens: Array = self._session.run(None, inputs)[0][0].astype(np.float64)
        if tokens.ndim == 1:  # it pools them itself
            return tokens
        pooling = self._conventions.pooling
        if pooling in ("cls", "lasttoken"):
            tokens = tokens[:1] if pooling == "cls" else tokens[-1:]
        elif self._conventions.prompt and not self._conventions.pools_prompt:
            tokens = tokens[self._head :]
        pooled: Array = tokens.max(axis=0) if pooling == "max" else tokens.mean(axis=0)
        return pooled

    @contextmanager
    def _running(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # neither library has a class of its own for these
            raise HowdahError(f"The encoder {self.files.weights} cannot be run: {error}") from None


def _length(vector: Array) -> float:
    return float(np.sqrt((vector**2).sum())) or 1.0
