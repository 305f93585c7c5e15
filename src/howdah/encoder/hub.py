"""Gets an encoder's files from the Hugging Face hub or its cache: weights and settings, and no code."""

import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from howdah.encoder.files import SETTINGS, TOKENIZER, WEIGHTS, EncoderFiles, weights_in
from howdah.errors import HowdahError, quoted
from howdah.extras import require
from howdah.output import printable

SECONDS_TO_ANSWER = 10


def from_hub(name: str, revision: str | None, advice: str, choices: Sequence[str] = WEIGHTS) -> EncoderFiles:
    """With one of the ONNX files `choices`. The folder is named after its revision.

    Another program may have cached only some of the files, so the hub is asked what there is, if it can be reached.
    """
    hub = require("huggingface_hub", "encoder")
    cached = cached_folder(name, revision)
    at_hand = [own for own in choices if cached and own in weights_in(cached)]
    try:
        with _asking(name, advice):
            info = hub.model_info(name, revision=cached.name if cached else revision, timeout=SECONDS_TO_ANSWER)
    except HowdahError:
        if cached and at_hand:
            return EncoderFiles.of(cached, at_hand[0])
        raise
    offered = {file.rfilename for file in info.siblings}
    if not (weights := at_hand or [own for own in choices if own in offered]):
        raise HowdahError(f"{name} has no ONNX file on the hub. Choose one that has, such as Xenova/all-MiniLM-L6-v2.")
    folder = fetched(name, info.sha, [*(own for own in SETTINGS if own in offered), weights[0]], advice)
    files = EncoderFiles.of(folder, weights[0])
    fetched(name, info.sha, files.names, advice)  # the ONNX file has named its data
    return files


def fetched(name: str, revision: str, files: Sequence[str], advice: str) -> Path:
    """The folder that has these files. It needs no network if they are cached."""
    cached = cached_folder(name, revision)
    if cached and all((cached / file).is_file() for file in files):
        return cached
    print(f"Downloading the encoder {printable(name)} from the Hugging Face hub.", file=sys.stderr)
    with _asking(name, advice):
        hub = require("huggingface_hub", "encoder")
        return Path(hub.snapshot_download(name, revision=revision, allow_patterns=list(files)))


def cached_folder(name: str, revision: str | None) -> Path | None:
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
        raise HowdahError(f"There is no folder {quoted(name)}, and it is no name on the hub, such as OWNER/MODEL.")
    hub = require("huggingface_hub", "encoder")
    with suppress(OSError, ValueError):
        if isinstance(path := hub.try_to_load_from_cache(name, TOKENIZER, revision=revision), str):
            return Path(path).parent
    return None


@contextmanager
def _asking(name: str, advice: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the hub's own, and those of whichever HTTP library it uses
        raise HowdahError(f"Cannot get the encoder {name} from the hub ({type(error).__name__}). {advice}") from None
