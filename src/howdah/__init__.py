"""Howdah learns to label text, with Naive Bayes and Complement Naive Bayes."""

from importlib import import_module
from typing import TYPE_CHECKING

from howdah.errors import HowdahError

if TYPE_CHECKING:
    from howdah.corpus.read import read
    from howdah.model.file import load
    from howdah.model.making import audit, merge, suggest, train
    from howdah.model.model import Model
    from howdah.operations.apply import apply
    from howdah.operations.convert import convert
    from howdah.operations.split import split

__version__ = "0.1.0"
__all__ = ["HowdahError", "Model", "apply", "audit", "convert", "load", "merge", "read", "split", "suggest", "train"]

# Imported on first use, so that `howdah --help` needs neither NumPy nor Arrow.
_HOMES = {
    "Model": "model.model",
    "apply": "operations.apply",
    "convert": "operations.convert",
    "split": "operations.split",
    "load": "model.file",
    "audit": "model.making",
    "merge": "model.making",
    "read": "corpus.read",
    "suggest": "model.making",
    "train": "model.making",
}

if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'howdah' has no attribute {name!r}")
        return getattr(import_module(f"howdah.{_HOMES[name]}"), name)

    def __dir__():
        return __all__
