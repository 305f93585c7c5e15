"""All that a model file may hold, in the newest format. docs/internals/model-file.md says what each thing means.

A change here needs a new `FORMAT_VERSION` and a step in migrations.py.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from howdah.arrays import Array
from howdah.errors import listed

FORMAT_VERSION = 3

Arrays = dict[str, Array]


class Stored(NamedTuple):
    description: dict[str, Any]  # JSON
    arrays: Arrays  # each named SECTION.NAME
    version: int = FORMAT_VERSION

    def section(self, name: str) -> Arrays:
        """A section's arrays by their own names. It is empty where the file lacks it."""
        prefix = f"{name}."
        return {key.removeprefix(prefix): array for key, array in self.arrays.items() if key.startswith(prefix)}


class Spec(NamedTuple):
    dtype: str
    dimensions: int = 1


_CELLS = {
    "label_documents": Spec("<i8"),
    "row_starts": Spec("<i8"),
    "cell_labels": Spec("<u4"),
    "cell_sums": Spec("<i8"),
    "cell_documents": Spec("<u4"),
}
_PER_LABEL = {"label_terms": Spec("<f8", 2), "label_scales": Spec("<f8"), "biases": Spec("<f8")}
_SPARSE_TERMS = ("cell_terms", "query_idf", "feature_terms")
_SPARSE = {"directory": Spec("<u4"), **dict.fromkeys(_SPARSE_TERMS, Spec("<f4")), **_PER_LABEL}
_EMBEDDING_TERMS = ("weights", "directions")
CODED = (*_SPARSE_TERMS, *_EMBEDDING_TERMS, "codes")  # a compact model has few different values in these


def _coded(names: tuple[str, ...], dtype: str = "<f4") -> dict[str, Spec]:
    return dict.fromkeys(names, Spec("u1")) | {f"{name}_values": Spec(dtype) for name in names}


_PACKED_SPARSE = {
    "hash_bits": Spec("<i8"),
    **dict.fromkeys(["hash_steps", "orders", "row_sizes", "cell_labels"], Spec("u1")),
    **_coded(_SPARSE_TERMS),
    **_PER_LABEL,
}
_EMBEDDING = {**dict.fromkeys(_EMBEDDING_TERMS, Spec("<f8", 2)), "biases": Spec("<f8")}
_PACKED_EMBEDDING = {**_coded(_EMBEDDING_TERMS), "biases": Spec("<f8")}
_PACKED_WORD_VECTORS = {**_coded(("codes",), "i1"), "feature_hashes": Spec("<u8"), "scales": Spec("<f4")}
_EMBEDDING_SUMS = {
    **dict.fromkeys(["label_documents", "documents", "sums"], Spec("<i8")),
    **dict.fromkeys(["label_sums", "products"], Spec("<i8", 2)),
}

_SUMS = {"hashes": Spec("<u8"), "term_starts": Spec("<i8"), "term_bytes": Spec("u1"), **_CELLS}
_FIELD_ROWS = {
    "feature_hashes": Spec("<u8"),
    "groups": Spec("u1"),
    "row_starts": Spec("<i8"),
    "cell_labels": Spec("<u4"),
}
_FIELD_TERMS = ("feature_terms", "cell_terms")

# A file has a section whole, or not at all.
SECTIONS: dict[str, dict[str, Spec]] = {
    "sums": _SUMS,
    "total": _CELLS,
    "field_sums": _SUMS,
    "field_total": _CELLS,
    "ledger": {"entries": Spec("<u8", 2), "set_starts": Spec("<i8"), "set_labels": Spec("<u4"), "highest": Spec("<u8")},
    "word_vectors": {"hashes": Spec("<u8"), "codes": Spec("i1", 2), "scales": Spec("<f4"), "shares": Spec("<f4")},
    # For each channel NAME: its weights; those of a compact model, packed_NAME; and any sums of its own, NAME_sums.
    "words": _SPARSE,
    "packed_words": _PACKED_SPARSE,
    "letters": {"hashes": Spec("<u8"), "row_starts": Spec("<i8"), "cell_labels": Spec("<u4"), **_SPARSE},
    "packed_letters": _PACKED_SPARSE,
    "vectors": _EMBEDDING,
    "packed_vectors": _PACKED_EMBEDDING | _PACKED_WORD_VECTORS,
    "vectors_sums": _EMBEDDING_SUMS,
    "embedding": _EMBEDDING,
    "packed_embedding": _PACKED_EMBEDDING,
    "embedding_sums": _EMBEDDING_SUMS,
    "fields": _FIELD_ROWS | dict.fromkeys(_FIELD_TERMS, Spec("<f4")),
    "packed_fields": _FIELD_ROWS | _coded(_FIELD_TERMS),
}
# What a channel's weights share with another section, unless they are packed.
SHARED = {
    "words": {name: f"sums.{name}" for name in ("hashes", "row_starts", "cell_labels")},
    "vectors": {
        "feature_hashes": "word_vectors.hashes",
        "codes": "word_vectors.codes",
        "scales": "word_vectors.scales",
    },
}

# The keys of each JSON object.
DESCRIPTION = (
    *("kind", "settings", "features", "labels", "tuning", "unrefined"),
    *("columns", "fields", "mail", "ledger", "bare_documents", "estimated_loss"),
)
SETTINGS = ("algorithm", "weighting", "alpha", "min_df", "min_count", "multi_label", "refine", "balance", "letters")
FEATURES = ("tokenizer", "ngrams", "tables", "unspaced_ngrams", "encoder", "analyzer")
ENCODER = ("name", "revision", "checksum", "files", "probe")
LEDGER = ("is_whole", "has_token_hashes")
TUNING = ("coefficients", "offsets", "calibration", "thresholds", "evidence", "loss", "answers")
CALIBRATION = (
    *("slope", "base", "steps", "narrowest", "widest", "doubt"),
    *("shift", "piece_slopes", "may_be_none", "unfamiliar", "alone", "ceilings_multiply"),
)
COLUMNS = ("texts", "labels", "required")


def in_section(name: str, arrays: Arrays) -> Arrays:
    """Those of `arrays` that the section holds, under their names in the file."""
    return {f"{name}.{key}": arrays[key] for key in SECTIONS[name]}


def check(stored: Stored) -> None:
    """Raises ValueError unless the keys and the arrays' types are those above. Their values are not looked at."""
    description = _with_keys(stored.description, DESCRIPTION)
    _with_keys(description["settings"], SETTINGS)
    _with_keys(description["features"], FEATURES)
    if description["features"]["encoder"] is not None:
        _with_keys(description["features"]["encoder"], ENCODER)
    if description["columns"] is not None:
        _with_keys(description["columns"], COLUMNS)
    _with_keys(description["ledger"], LEDGER)
    for tuning in filter(None, (description["tuning"], description["unrefined"])):
        _with_keys(_with_keys(tuning, TUNING)["calibration"], CALIBRATION)
    for section in {name.partition(".")[0] for name in stored.arrays}:
        arrays = _with_keys(stored.section(section), SECTIONS[section])
        for name, spec in SECTIONS[section].items():
            if (arrays[name].dtype, arrays[name].ndim) != (np.dtype(spec.dtype), spec.dimensions):
                raise ValueError(f"its array {section}.{name} is of the wrong type")


def _with_keys(found: dict[str, Any], keys: Iterable[str]) -> dict[str, Any]:
    if odd := set(found) ^ set(keys):
        raise ValueError(f"it lacks, or should not have, {listed(sorted(odd))}")
    return found
