"""Finds an encoder's files in a folder or on the Hugging Face hub. It fetches weights and settings, and no code."""

import hashlib
import json
import re
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from howdah.errors import HowdahError, quoted
from howdah.extras import require
from howdah.output import printable

WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")  # fastest first
SETTINGS = (
    "tokenizer.json",
    "tokenizer_config.json",
    "sentence_bert_config.json",
    "modules.json",
    "1_Pooling/config.json",
)
POOLINGS = {"mean_tokens": "mean", "cls_token": "cls", "max_tokens": "max", "lasttoken": "lasttoken"}
MOST_TOKENS = 512  # where an encoder states no length


@dataclass(frozen=True)
class EncoderFiles:
    weights: Path
    tokenizer: dict[str, Any]  # with the length set, and no padding
    pooling: str

    @classmethod
    def of(cls, folder: Path) -> "EncoderFiles":
        try:
            found: list[Any] = [
                json.loads(x.read_bytes()) if x.is_file() else {} for x in map(folder.joinpath, SETTINGS)
            ]
            tokenizer, limits, sentence, modules, pooling = found
        except ValueError as error:
            raise HowdahError(f"The encoder in {folder} has a damaged file: {error}.") from None
        if not (weights := _weights_in(folder)) or not tokenizer:
            raise HowdahError(f"{folder} is no encoder. It needs tokenizer.json, and model.onnx or onnx/model.onnx.")
        modes = [
            key.removeprefix("pooling_mode_")
            for key, on in pooling.items()
            if key.startswith("pooling_") and on is True
        ]
        mode, *others = modes or [pooling.get("pooling_mode", "mean")]
        mode = POOLINGS.get(mode, mode)
        if others or mode not in POOLINGS.values() or any(own["type"].endswith("Dense") for own in modules):
            raise HowdahError(f"The encoder in {folder} pools its tokens in a way that Howdah lacks. Choose another.")
        length = sentence.get("max_seq_length") or (tokenizer.get("truncation") or {}).get("max_length")
        length = length or min(limits.get("model_max_length", MOST_TOKENS), MOST_TOKENS)
        truncation = {"direction": "Right", "max_length": int(length), "strategy": "LongestFirst", "stride": 0}
        return cls(weights, tokenizer | {"padding": None, "truncation": truncation}, mode)

    @property
    def checksum(self) -> str:
        """Of all that decides a vector."""
        with self.weights.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
        digest.update(json.dumps([self.tokenizer, self.pooling], sort_keys=True).encode())
        return digest.hexdigest()


def _weights_in(folder: Path) -> Path | None:
    return next((folder / name for name in WEIGHTS if (folder / name).is_file()), None)


def from_hub(name: str, revision: str | None, advice: str) -> Path:
    """The folder of a cached copy, which is named after its revision."""
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
        raise HowdahError(f"There is no folder {quoted(name)}, and it is no name on the hub, such as OWNER/MODEL.")
    hub = require("huggingface_hub", "encoder")
    with suppress(OSError, ValueError):
        folder = Path(
            hub.snapshot_download(name, revision=revision, allow_patterns=["tokenizer.json"], local_files_only=True)
        )
        if _weights_in(folder) and (folder / "tokenizer.json").is_file():
            return folder
    try:
        offered = {file.rfilename for file in hub.model_info(name, revision=revision, timeout=20).siblings}
        if not (weights := [file for file in WEIGHTS if file in offered]):
            raise HowdahError(
                f"{name} has no ONNX file on the hub. Choose one that has, such as Xenova/all-MiniLM-L6-v2."
            )
        print(f"Downloading the encoder {printable(name)} from the Hugging Face hub.", file=sys.stderr)
        hub.snapshot_download(name, revision=revision, allow_patterns=list(SETTINGS))
        # The weights come last, so that a copy which has them is whole.
        return Path(hub.snapshot_download(name, revision=revision, allow_patterns=weights[:1]))
    except HowdahError:
        raise
    except Exception as error:  # the hub's own, and those of whichever HTTP library it uses
        raise HowdahError(f"Cannot get the encoder {name} from the hub ({type(error).__name__}). {advice}") from None
