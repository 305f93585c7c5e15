"""Howdah learns to label text, with Naive Bayes and Complement Naive Bayes."""

from importlib import import_module
from typing import TYPE_CHECKING

from howdah.errors import HowdahError

if TYPE_CHECKING:
    from howdah.corpus.converting import convert, split
    from howdah.corpus.reading import read
    from howdah.model.auditing import audit
    from howdah.model.file import load
    from howdah.model.model import Model
    from howdah.model.revising import merge
    from howdah.model.training import train

__version__ = "0.1.0"
__all__ = ["HowdahError", "Model", "audit", "convert", "load", "merge", "read", "split", "train"]

# Imported on first use, so that `howdah --help` needs neither NumPy nor Arrow.
_HOMES = {
    "Model": "model.model",
    "convert": "corpus.converting",
    "split": "corpus.converting",
    "load": "model.file",
    "audit": "model.auditing",
    "merge": "model.revising",
    "read": "corpus.reading",
    "train": "model.training",
}

if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'howdah' has no attribute {name!r}")
        return getattr(import_module(f"howdah.{_HOMES[name]}"), name)

    def __dir__():
        return __all__
