"""What a model records of its encoder, and how that encoder is found again."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from howdah.encoder.files import WEIGHTS, EncoderFiles, weights_in
from howdah.encoder.hub import cached_folder, fetched, from_hub
from howdah.encoder.running import Encoder
from howdah.errors import HowdahError

FOLDER_VARIABLE = "HOWDAH_ENCODER"
ADVICE = f"Name a folder that holds it, with --encoder FOLDER or the variable {FOLDER_VARIABLE}."
MIXED = "mixed"  # the probe of sums whose vectors were rounded in several ways


@dataclass(frozen=True)
class EncoderName:
    name: str
    revision: str | None  # None for one from a folder
    checksum: str
    files: tuple[str, ...] = ()  # format 2 did not name them
    probe: str | None = field(default=None, compare=False)  # that of the machines that made the vectors, if known

    @property
    def is_of_format_2(self) -> bool:
        """Such a model gives its encoder a text's tokens, and not the text."""
        return not self.files


_open: dict[str, Encoder] = {}  # by checksum
_opening = threading.RLock()


def identify(name_or_folder: str) -> EncoderName:
    """Opens the encoder that a user has named."""
    if (folder := Path(name_or_folder).expanduser()).is_dir():
        return _named(EncoderFiles.of(folder), Path(os.path.abspath(folder)).name, None)
    files = from_hub(name_or_folder, None, "Check its name. Without a network, give a copy with --encoder FOLDER.")
    return _named(files, name_or_folder, files.folder.name)


def renewed(recorded: EncoderName) -> EncoderName:
    """The same encoder, for a model that is trained afresh."""
    return _named(encoder_of(recorded).files, recorded.name, recorded.revision)


def _named(files: EncoderFiles, name: str, revision: str | None) -> EncoderName:
    return EncoderName(name, revision, open_files(files, as_in_format_2=False), files.names)


def encoder_of(recorded: EncoderName) -> Encoder:
    with _opening:
        if recorded.checksum not in _open:
            _find(recorded)
        return _open[recorded.checksum]


def open_files(files: EncoderFiles, as_in_format_2: bool, only: str | None = None) -> str:
    """Returns their checksum, by which `encoder_of` finds the encoder from then on. Any but `only` is not opened."""
    with _opening:
        checksum = files.checksum(as_in_format_2)
        if checksum not in _open and only in (None, checksum):
            _open[checksum] = Encoder(files, as_in_format_2)
    return checksum


def _find(recorded: EncoderName) -> None:
    place = os.environ.get(FOLDER_VARIABLE)
    if not place and recorded.revision is None:
        raise HowdahError(f"This model needs the encoder {recorded.name}. {ADVICE}")
    for files in _in_folder(recorded, Path(place)) if place else _on_hub(recorded, str(recorded.revision)):
        if open_files(files, recorded.is_of_format_2, only=recorded.checksum) == recorded.checksum:
            return
    raise HowdahError(f"{place or 'The hub'} holds other weights than {recorded.name}, which the model needs. {ADVICE}")


def _in_folder(recorded: EncoderName, folder: Path) -> list[EncoderFiles]:
    if recorded.is_of_format_2:
        return [EncoderFiles.of(folder, weights) for weights in weights_in(folder)]
    return [EncoderFiles(folder, recorded.files)]


def _on_hub(recorded: EncoderName, revision: str) -> Iterator[EncoderFiles]:
    if not recorded.is_of_format_2:
        yield EncoderFiles(fetched(recorded.name, revision, recorded.files, ADVICE), recorded.files)
        return
    cached = cached_folder(recorded.name, revision)
    yield from _in_folder(recorded, cached) if cached else ()
    yield from_hub(recorded.name, revision, ADVICE)
    for weights in WEIGHTS:
        with suppress(HowdahError):  # the hub may lack this one
            yield from_hub(recorded.name, revision, ADVICE, [weights])


def as_run_here(recorded: EncoderName) -> EncoderName:
    return replace(recorded, probe=encoder_of(recorded).probe)


def joint_probe(encoders: Sequence[EncoderName]) -> str | None:
    """That of the sum of some tables."""
    probes = {encoder.probe for encoder in encoders}
    if len(probes - {None}) > 1:
        return MIXED
    return None if None in probes else probes.pop()
