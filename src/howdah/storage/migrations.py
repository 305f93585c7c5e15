"""Brings a file of any released format up to the newest, a version at a time.

Each step spells out the names of its own two formats, so that it goes on working when the schema moves on.
"""

from collections.abc import Callable

from howdah.storage.recipes import tuning_of_recipe
from howdah.storage.schema import FORMAT_VERSION, Stored


def _from_format_1(old: Stored) -> Stored:
    """Names the kind, sets the features apart from the settings, and sorts the arrays into sections."""
    description = old.description
    settings = {**old.description["settings"], "balance": False, "letters": "auto"}
    features = {"tokenizer": settings.pop("tokenizer"), "ngrams": settings.pop("ngrams"), "tables": 1}
    features |= {"unspaced_ngrams": 0, "encoder": None, "analyzer": None}
    kind = _kind_in_format_1(old)

    cells = ["label_documents", "row_starts", "cell_labels", "cell_sums", "cell_documents"]
    per_label, coded = ["label_terms", "label_scales", "biases"], ["cell_terms", "query_idf", "feature_terms"]
    names = {f"sums.{name}": name for name in ["hashes", "term_starts", "term_bytes", *cells]}
    if settings["multi_label"]:
        names |= {f"total.{name}": f"total_{name}" for name in cells}
    if kind.startswith("compact"):
        deflated = ["hash_steps", "orders", "row_sizes", "cell_labels", *coded]
        names |= {f"packed.{name}": f"{name}_packed" for name in deflated}
        names |= {f"packed.{name}": name for name in ["hash_bits", *per_label, *(f"{x}_values" for x in coded)]}
    else:
        names |= {f"scorer.{name}": name for name in ["directory", *coded, *per_label]}

    columns = description.get("columns")
    columns = columns and {"texts": columns["texts"], "labels": [columns["label"]], "required": True}
    # Format 1 wrote a tuned alpha like a given one. It stays fixed, as it did then.
    description = {**description, "columns": columns, "kind": kind, "settings": settings, "features": features}
    # It kept neither the evidence behind its tuned numbers, nor a ledger.
    nothing = dict.fromkeys(["texts", "right", "candidate_right", "blend", "calibration", "breadths", "slopes"], 0)
    nothing |= dict.fromkeys(
        ["balance", "label_fair_texts", "lonely", "familiarities", "blend_loss", "answers", "label_answers"], 0
    )
    nothing |= dict.fromkeys(["label_texts", "label_recent", "label_found", "label_offsets", "label_thresholds"], 0)
    for name in filter(description.get, ("recipe", "unrefined")):
        calibration = {**description[name]["calibration"], "may_be_none": False, "unfamiliar": []}
        description[name] = {
            **description[name],
            "calibration": calibration,
            "experience": nothing,
            "has_letters": False,
            "meaning": [],
        }
    return Stored(
        description | {"ledger_is_whole": False, "bare_documents": 0},
        {new: old.arrays[name] for new, name in names.items()},
        2,
    )


def _kind_in_format_1(old: Stored) -> str:
    settings = old.description["settings"]
    is_imported = not old.arrays["label_documents"].any()
    if not len(old.arrays["hashes"]):
        return "compact-imported" if is_imported else "compact"
    if is_imported:
        return "imported"
    if old.description["unrefined"]:
        return "refined"
    if settings["min_df"] > 1 or settings["min_count"] > 1:
        return "pruned"
    return "two-pass" if settings["weighting"] == "twcnb" else "full"


def _from_format_2(old: Stored) -> Stored:
    """Gives each channel its sections, and each term of the blend its name."""
    description = dict(old.description)
    renamed = {"scorer": "words", "packed": "packed_words", "meaning": "embedding", "moments": "embedding_sums"}
    arrays = {}
    for key, array in old.arrays.items():
        section, _, name = key.partition(".")
        name = f"label_{name}" if section == "moments" and name != "products" else name
        arrays[f"{renamed.get(section, section)}.{name}"] = array
    if encoder := description["features"]["encoder"]:
        description["features"] = description["features"] | {"encoder": encoder | {"files": [], "probe": None}}
        arrays["embedding_sums.documents"] = arrays["embedding_sums.label_documents"].sum(keepdims=True)
        arrays["embedding_sums.sums"] = arrays["embedding_sums.label_sums"].sum(axis=0)

    # Under two rules, a bound on the hashes does not say which texts are listed.
    is_bounded = "ledger.highest" in arrays and int(arrays["ledger.highest"][0]) < 2**64 - 1
    is_whole = description.pop("ledger_is_whole") and not is_bounded
    description["ledger"] = {"is_whole": is_whole, "has_token_hashes": "ledger.entries" in arrays}
    description["tuning"] = tuning_of_recipe(description.pop("recipe"), old)
    description["unrefined"] = description["unrefined"] and tuning_of_recipe(description["unrefined"], old)
    return Stored(description | {"estimated_loss": None, "mail": None, "fields": []}, arrays, 3)


# From each version to the next.
MIGRATIONS: dict[int, Callable[[Stored], Stored]] = {1: _from_format_1, 2: _from_format_2}


def migrated(stored: Stored) -> Stored:
    while stored.version != FORMAT_VERSION:
        stored = MIGRATIONS[stored.version](stored)
    return stored
