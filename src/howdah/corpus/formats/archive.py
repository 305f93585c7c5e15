"""Tar and zip archives, which are read like folders."""

import io
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Any

from howdah.corpus.io.files import File, check_expansion
from howdah.corpus.io.paths import Folder
from howdah.corpus.io.source import Source, wrong_encoding
from howdah.corpus.layout.tree import is_about


@dataclass(frozen=True)
class Member(File):
    opener: Callable[[], Any] = io.BytesIO

    def open_raw(self) -> IO[bytes]:
        stream: IO[bytes] = self.opener()
        return stream


@contextmanager
def members(source: Source) -> Iterator[Folder]:
    """The files of an archive, without any folder that holds them all. Nothing is unpacked by name."""
    if isinstance(source.file, Member):
        raise source.error("this is an archive inside an archive. Unpack the outer one.")
    encoding = source.options.encoding if not source.options.encoding.startswith("utf") else "utf-8"
    entries: list[tuple[str, int, Callable[[], Any]]]
    with source.seekable() as stream:
        try:
            if source.first_bytes.startswith(b"PK"):
                zipped = zipfile.ZipFile(stream, metadata_encoding=encoding)
                if any(item.flag_bits & 1 for item in zipped.infolist()):
                    raise source.error("this archive is encrypted. Unpack it first.")
                entries = [
                    (i.filename, i.file_size, partial(zipped.open, i)) for i in zipped.infolist() if not i.is_dir()
                ]
            else:
                tar = tarfile.open(fileobj=stream, mode="r:", encoding=encoding)  # noqa: SIM115
                entries = [(i.name, i.size, partial(tar.extractfile, i)) for i in tar if not i.isdir()]
                stream.seek(tar.offset)
                if stream.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):  # tarfile ends quietly at a cut
                    raise tarfile.ReadError("it has no end mark")
            check_expansion(source.file, sum(size for _, size, _ in entries), source.stream.packed_size)
            folder = Folder.of(_files(entries, source))
            yield replace(folder, files=_without_common_root(folder.files)) if source.options.inside is None else folder
        except UnicodeDecodeError as error:
            raise wrong_encoding(f"{source.file}, in a file's name", encoding, error) from None
        except (tarfile.TarError, zipfile.BadZipFile, NotImplementedError, KeyError) as error:
            raise source.error(f"this archive is cut off, damaged or of an unknown kind: {error}.") from None


def _files(entries: list[tuple[str, int, Callable[[], Any]]], source: Source) -> list[File]:
    paths = [(PurePosixPath(name.replace("\\", "/").lstrip("/")).parts, size, opener) for name, size, opener in entries]
    return [
        Member(f"{source.file}/{'/'.join(parts)}", "/".join(parts), size, label=source.file.label, opener=opener)
        for parts, size, opener in sorted(paths, key=lambda path: path[0])
    ]


def _without_common_root(files: list[File]) -> list[File]:
    while True:
        data = [file for file in files if not is_about(file)]
        if len({file.name.partition("/")[0] for file in data}) != 1 or all(file.name.count("/") < 2 for file in data):
            return files
        files = [replace(file, name=file.name.partition("/")[2] or file.name) for file in files]
