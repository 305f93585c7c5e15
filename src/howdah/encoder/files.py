"""An encoder's files, and the conventions that they state."""

import json
import mmap
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from howdah.errors import HowdahError, quoted

WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")  # fastest first
TOKENIZER = "tokenizer.json"
SETTINGS = (
    TOKENIZER,
    "tokenizer_config.json",
    "sentence_bert_config.json",
    "modules.json",
    "1_Pooling/config.json",
    "config_sentence_transformers.json",
)
POOLINGS = {"mean_tokens": "mean", "cls_token": "cls", "max_tokens": "max", "lasttoken": "lasttoken"}
WIDEST_WINDOW = 512  # tokens. Many encoders state more than they can take, and the time grows with the square.
# In onnx.proto, a tensor that lies in another file has this key, and then the length and the name of that file.
_LOCATION = re.compile(rb"\x0a\x08location\x12([\x01-\x7f])")


class Conventions(NamedTuple):
    tokenizer: dict[str, Any]  # with the length that the encoder states, and no padding
    pooling: str
    prompt: str = ""  # which goes before each text
    pools_prompt: bool = True
    lower_case: bool = False


@dataclass(frozen=True)
class EncoderFiles:
    folder: Path
    names: tuple[str, ...]  # of all that decide a vector, the ONNX file first

    @classmethod
    def of(cls, folder: Path, weights: str | None = None) -> "EncoderFiles":
        """By default, with the fastest ONNX file that is there."""
        weights = weights or next(iter(weights_in(folder)), None)
        if weights is None or not (folder / TOKENIZER).is_file():
            raise HowdahError(f"{folder} is no encoder. It needs tokenizer.json, and model.onnx or onnx/model.onnx.")
        settings = [name for name in SETTINGS if (folder / name).is_file()]
        return cls(folder, (weights, *data_files(folder, weights), *settings))

    @property
    def weights(self) -> Path:
        return self.folder / self.names[0]

    @property
    def missing(self) -> list[str]:
        return [name for name in self.names if not (self.folder / name).is_file()]

    @cached_property
    def conventions(self) -> Conventions:
        try:
            return self._conventions(*map(self._settings_in, SETTINGS))
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            raise HowdahError(f"The encoder in {self.folder} has a damaged file of settings: {error}.") from None

    def _settings_in(self, name: str) -> Any:
        return json.loads((self.folder / name).read_bytes()) if name in self.names else {}

    def _conventions(
        self, tokenizer: Any, limits: Any, sentence: Any, modules: Any, pooling: Any, usage: Any
    ) -> Conventions:
        modes = [key.removeprefix("pooling_mode_") for key in pooling if "pooling_" in key and pooling[key] is True]
        mode, *others = modes or [pooling.get("pooling_mode", "mean")]
        mode = POOLINGS.get(mode, mode)
        if others or mode not in POOLINGS.values() or any(own["type"].endswith("Dense") for own in modules):
            raise HowdahError(
                f"The encoder in {self.folder} pools its tokens in a way that Howdah lacks. Choose another."
            )
        length = sentence.get("max_seq_length") or (tokenizer.get("truncation") or {}).get("max_length")
        length = length or min(limits.get("model_max_length") or WIDEST_WINDOW, WIDEST_WINDOW)
        truncation = {"direction": "Right", "max_length": int(length), "strategy": "LongestFirst", "stride": 0}
        prompts = {name.casefold(): prompt for name, prompt in (usage.get("prompts") or {}).items()}
        uses = ("classification", (usage.get("default_prompt_name") or "").casefold(), "query")
        return Conventions(
            tokenizer | {"padding": None, "truncation": truncation},
            mode,
            prompt=next((str(prompts[use]) for use in uses if prompts.get(use)), ""),
            pools_prompt=bool(pooling.get("include_prompt", True)),
            lower_case=bool(sentence.get("do_lower_case")),
        )

    def checksum(self, as_in_format_2: bool = False) -> str:
        """Of all that decides a vector. Format 2 knew only the ONNX file, the tokenizer and the pooling."""
        import hashlib

        if missing := self.missing:
            raise HowdahError(f"The encoder in {self.folder} lacks its file {missing[0]}. Get a whole copy of it.")
        with self.weights.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
        for name in () if as_in_format_2 else (name for name in self.names[1:] if name not in SETTINGS):
            with (self.folder / name).open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        digest.update(json.dumps(self.conventions[:2] if as_in_format_2 else self.conventions, sort_keys=True).encode())
        return digest.hexdigest()


def weights_in(folder: Path) -> list[str]:
    return [name for name in WEIGHTS if (folder / name).is_file() and (folder / name).stat().st_size]


def data_files(folder: Path, weights: str) -> list[str]:
    """Those that an ONNX file keeps its tensors in."""
    with (folder / weights).open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        found = {content[key.end() : key.end() + key[1][0]] for key in _LOCATION.finditer(content)}
    return [checked_name(str(PurePosixPath(weights).parent / name.decode(errors="replace"))) for name in sorted(found)]


def checked_name(name: str) -> str:
    """Names come from other people's files, and must stay inside the folder."""
    if not re.fullmatch(r"\w[\w.+ -]*(/\w[\w.+ -]*)*", name):
        raise HowdahError(f"The encoder names the file {quoted(name)}, which is not in its own folder.")
    return name
