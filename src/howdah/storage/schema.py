"""All that a model file may hold, in the newest format. docs/model-file.md says what each thing means.

A change here needs a new `FORMAT_VERSION` and a step in migrations.py, once the format has been released.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from howdah.arrays import Array
from howdah.errors import listed

FORMAT_VERSION = 2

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
CODED = ("cell_terms", "query_idf", "feature_terms")
_SCORER = {"directory": Spec("<u4"), **dict.fromkeys(CODED, Spec("<f4")), **_PER_LABEL}
_PACKED = {
    "hash_bits": Spec("<i8"),
    **dict.fromkeys(["hash_steps", "orders", "row_sizes", "cell_labels", *CODED], Spec("u1")),
    **{f"{name}_values": Spec("<f4") for name in CODED},
    **_PER_LABEL,
}

# A file has a section whole, or not at all.
SECTIONS: dict[str, dict[str, Spec]] = {
    "sums": {"hashes": Spec("<u8"), "term_starts": Spec("<i8"), "term_bytes": Spec("u1"), **_CELLS},
    "total": _CELLS,
    "ledger": {"entries": Spec("<u8", 2), "set_starts": Spec("<i8"), "set_labels": Spec("<u4"), "highest": Spec("<u8")},
    "scorer": _SCORER,
    "letters": {"hashes": Spec("<u8"), "row_starts": Spec("<i8"), "cell_labels": Spec("<u4"), **_SCORER},
    "moments": {"documents": Spec("<i8"), "sums": Spec("<i8", 2), "products": Spec("<i8", 2)},
    "meaning": {"weights": Spec("<f8", 2), "biases": Spec("<f8"), "directions": Spec("<f8", 2)},
    "packed": _PACKED,
    "packed_letters": _PACKED,
}

# The keys of each JSON object.
DESCRIPTION = (
    "kind",
    "settings",
    "features",
    "labels",
    "recipe",
    "unrefined",
    "columns",
    "ledger_is_whole",
    "bare_documents",
)
SETTINGS = ("algorithm", "weighting", "alpha", "min_df", "min_count", "multi_label", "refine", "balance", "letters")
FEATURES = ("tokenizer", "ngrams", "tables", "unspaced_ngrams", "encoder", "analyzer")
ENCODER = ("name", "revision", "checksum")
RECIPE = (
    "has_letters",
    "meaning",
    "parts",
    "offsets",
    "calibration",
    "thresholds",
    "estimated_accuracy",
    "texts_left_out",
    "experience",
)
EXPERIENCE = (
    *("texts", "right", "lonely", "familiarities", "candidate_right"),
    *("answers", "label_answers", "blend", "blend_loss", "calibration", "breadths", "slopes", "balance"),
    *("label_texts", "label_fair_texts", "label_recent", "label_found", "label_offsets", "label_thresholds"),
)
PART = ("algorithm", "alpha", "shares")
CALIBRATION = ("slope", "base", "narrowest", "widest", "doubt", "shift", "slopes", "may_be_none", "unfamiliar")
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
    for recipe in filter(None, (description["recipe"], description["unrefined"])):
        _with_keys(_with_keys(recipe, RECIPE)["calibration"], CALIBRATION)
        _with_keys(recipe["experience"], EXPERIENCE)
        for part in recipe["parts"]:
            _with_keys(part, PART)
    for section in {name.partition(".")[0] for name in stored.arrays}:
        arrays = _with_keys(stored.section(section), SECTIONS[section])
        for name, spec in SECTIONS[section].items():
            if (arrays[name].dtype, arrays[name].ndim) != (np.dtype(spec.dtype), spec.dimensions):
                raise ValueError(f"its array {section}.{name} is of the wrong type")


def _with_keys(found: dict[str, Any], keys: Iterable[str]) -> dict[str, Any]:
    if odd := set(found) ^ set(keys):
        raise ValueError(f"it lacks, or should not have, {listed(sorted(odd))}")
    return found
