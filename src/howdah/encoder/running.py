"""Turns a text into a vector of whole numbers. Each is run alone, so that its batch cannot change it."""

import json
import os
import threading
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from howdah.arrays import Array
from howdah.encoder.files import EncoderFiles, from_hub
from howdah.errors import HowdahError
from howdah.extras import require

UNIT = 2**14  # the length of a vector
FOLDER_VARIABLE = "HOWDAH_ENCODER"
CHARACTERS_FOR_A_TOKEN = 20  # more than any text needs, so that the rest need not be tokenized


@dataclass(frozen=True)
class EncoderName:
    """What a model records of its encoder."""

    name: str
    revision: str | None  # None for one from a folder
    checksum: str
    reads_tokens: bool = False  # a model of format 2 gives it a text's tokens, and not the text


class Encoder:
    """Threads can share it."""

    def __init__(self, files: EncoderFiles) -> None:
        runtime, tokenizers = (require(module, "encoder") for module in ("onnxruntime", "tokenizers"))
        runtime.disable_telemetry_events()
        options = runtime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        try:
            self._session = runtime.InferenceSession(files.weights, options, ["CPUExecutionProvider"])
            self._tokenizer = tokenizers.Tokenizer.from_str(json.dumps(files.tokenizer)).compile()
            self._inputs, self._pooling = [own.name for own in self._session.get_inputs()], files.pooling
            self.most_characters = CHARACTERS_FOR_A_TOKEN * files.tokenizer["truncation"]["max_length"]
            self.size = len(self.vector("text"))
        except Exception as error:  # neither library has a class of its own for these
            raise HowdahError(f"The encoder {files.weights} cannot be run: {error}") from None
        self.files = files
        self.remembered: dict[int, Array] = {}  # the vectors of training texts, by a hash of what was read

    def vector(self, text: str) -> Array:
        ids = np.array([self._tokenizer.encode(text[: self.most_characters]).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vector = self._session.run(None, {name: inputs[name] for name in self._inputs})[0][0].astype(np.float64)
        if vector.ndim == 2:
            vector = vector[{"cls": slice(1), "lasttoken": slice(-1, None)}.get(self._pooling, slice(None))]
            vector = vector.max(axis=0) if self._pooling == "max" else vector.mean(axis=0)
        whole: Array = np.rint(vector * (UNIT / (np.sqrt((vector**2).sum()) or 1))).astype(np.int16)
        return whole


_open: dict[str, Encoder] = {}  # by checksum
_opening = threading.RLock()


def identify(name_or_folder: str) -> EncoderName:
    """Opens the encoder that a user has named."""
    if (folder := Path(name_or_folder).expanduser()).is_dir():
        return EncoderName(Path(os.path.abspath(folder)).name, None, open_files(EncoderFiles.of(folder)))
    folder = from_hub(name_or_folder, None, "Check its name. Without a network, give a copy with --encoder FOLDER.")
    return EncoderName(name_or_folder, folder.name, open_files(EncoderFiles.of(folder)))


def encoder_of(recorded: EncoderName) -> Encoder:
    with _opening:
        if recorded.checksum not in _open:
            advice = f"Name a folder that holds it, with --encoder FOLDER or the variable {FOLDER_VARIABLE}."
            if named := os.environ.get(FOLDER_VARIABLE):
                folder = Path(named)
            elif recorded.revision is not None:
                folder = from_hub(recorded.name, recorded.revision, advice)
            else:
                raise HowdahError(f"This model needs the encoder {recorded.name}. {advice}")
            if open_files(EncoderFiles.of(folder)) != recorded.checksum:
                raise HowdahError(f"{folder} holds other weights than {recorded.name}, which the model needs. {advice}")
        return _open[recorded.checksum]


def open_files(files: EncoderFiles) -> str:
    """Returns their checksum, by which `encoder_of` finds the encoder from then on."""
    with _opening:
        if (checksum := files.checksum) not in _open:
            _open[checksum] = Encoder(files)
    return checksum
