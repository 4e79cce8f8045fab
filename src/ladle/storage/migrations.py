"""Brings the records of an older model up to the present version, a version at a time."""

import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from ladle.readers.intake import with_sources
from ladle.text.encoder import AUTO

Records = dict[str, Any]  # by member: JSON as parsed and not yet checked, or a DataFrame

_PLAIN = re.compile(r"bool|boolean|(?:[uU]?[iI]nt|[fF]loat)(?:8|16|32|64)|object|str|string")
_TIME = re.compile(r"(?:datetime|timedelta)64\[[mun]?s\]")


def upgrade(records: Records, version: int, file_name: str | None) -> None:
    for migration in _FROM_EACH_VERSION[version - 1 :]:
        migration(records, file_name)


def _from_version_1(records: Records, file_name: str | None) -> None:
    model = records["model.json"]
    # Version 1 marked such a checkpoint by nothing but its name.
    model["withholds_documents"] = file_name == "checkpoint.ladle"
    model["settings"] |= {"n_starts": 0, "chooses_partitions": True, "named_columns": False}
    model["run"] |= {"starts_due": 0, "start_words": []}
    model["keywords"] = {"by_topic": {}, "weight": 1.0}
    stage = dict.fromkeys(("first_sweep", "documents", "tokens", "vocabulary"), 0)
    unknown: Records = {"parameters": {}, "source": None, "options": {}, "files": {}, "version": ""}
    stages = [{"kind": "unrecorded", "follows_interruption": False, **stage, **unknown}]
    model["history"] = {
        "stages": stages,
        "refinements": [],
        "columns": None,
        "began_from_model": False,
    }
    if model["text_steps"] is not None:
        model["text_steps"] |= {"version": 1, "sequences": [], "wanted": [], "replacements": []}
        model["text_steps"] |= {"is_segmented": False, "is_turkish": False, "negations": None}
    if "documents.json" in records:
        records["documents.json"]["text_blocks"] = [
            [len(records["documents.json"]["ids"]), 0, 0, 0]
        ]
        stored = records["documents.json"].pop("metadata")
        columns = {name: _column_of_version_1(column) for name, column in stored.items()}
        if len(set(map(len, columns.values()))) > 1:
            raise ValueError("the columns of the metadata differ in length")
        records.setdefault("metadata.arrow", pd.DataFrame(columns))
        if records["documents.json"]["facts"].get("split"):
            sources = _sources(records["documents.json"]["ids"])
            records["metadata.arrow"] = with_sources(records["metadata.arrow"], sources)


def _sources(ids: list[Any]) -> list[str]:
    """Find passages' sources. Passages were ID#1, ID#2 and so on, in a row."""
    sources = list(map(str, ids))
    for first, given in enumerate(map(str, ids)):
        source, end = given.removesuffix("#1"), first + 1
        while source != given and sources[end : end + 1] == [f"{source}#{end - first + 1}"]:
            end += 1
        if end > first + 1:
            sources[first:end] = [source] * (end - first)
    return sources


def _column_of_version_1(stored: dict[str, Any]) -> "pd.Series[Any]":
    kind, values = stored["type"], stored["values"]
    if not isinstance(values, list):
        raise ValueError("a column of the metadata is not a list")
    if kind == "category":
        dtype = pd.CategoricalDtype(
            pd.Index(_column_of_version_1(stored["categories"])), bool(stored["ordered"])
        )
        return pd.Series(pd.Categorical.from_codes(values, dtype=dtype))
    if _TIME.fullmatch(kind):
        times = pd.Series(np.array(values, np.int64).view(kind))
        if "zone" not in stored:
            return times
        # Only a zone's name or offset: pandas would also take a path to a file.
        zone = stored["zone"] if re.fullmatch(r"[A-Z][\w/+:-]*", stored["zone"]) else "UTC"
        return pd.Series(times.dt.tz_localize("UTC").dt.tz_convert(zone))
    if not _PLAIN.fullmatch(kind):
        raise ValueError("a column of the metadata has an unknown type")
    if kind.lower().startswith("float"):
        values = [math.nan if value is None else float(value) for value in values]
    column: pd.Series[Any] = pd.Series(values, dtype=kind)
    return column


def _from_version_2(records: Records, file_name: str | None) -> None:
    model = records["model.json"]
    model["settings"]["steadies_small_corpora"] = False
    model["run"]["refit_words"] = []
    model["checks"] = None
    _name_the_release(model, "57626d6")
    if model["text_steps"] is not None:
        model["text_steps"] |= {"is_japanese": False, "dictionary": [], "repeated": [], "tags": []}


def _from_version_3(records: Records, file_name: str | None) -> None:
    model = records["model.json"]
    if checks := model["checks"]:
        # That release called a fit noise where words met under 6 standard deviations over chance.
        evidence = checks["cooccurrence"] if checks["cooccurrence"] >= 6 else 0.0
        model["checks"] = {"n_led": checks["n_led"], "evidence": evidence, "n_tested": None}
    _name_the_release(model, "96f7b7c")
    for stage in model["history"]["stages"]:
        stage |= {"frozen_sweeps": stage.get("frozen_sweeps", 0), "trust": None}
    _plan_the_start(model, records.get("prior.json"))
    if not model["settings"].pop("steadies_small_corpora"):
        model["history"]["stages"][0]["trust"] = 1.0
    if "parts.json" in records:
        records["parts.json"]["has_held"] = False
    if "prior.json" in records:
        if encoder := records["prior.json"]["encoder"]:
            is_hash = len(encoder["revision"]) == len(AUTO.weights or "")
            encoder["weights"] = (
                encoder["revision"]
                if is_hash
                else {AUTO.revision: AUTO.weights}.get(encoder["revision"])
            )
        column = records["prior.json"].pop("label_column")
        records["prior.json"] |= {"unread_lines": [], "label_columns": [column] if column else []}
    if "documents.json" in records:
        rows = records["documents.json"]
        # A file's own ids stay text, so whole numbers are row numbers.
        if rows["facts"].get("format") and all(type(given) is int for given in rows["ids"]):
            rows["facts"]["has_row_numbers"] = True
        if "prior.json" in records:
            _find_day_orders(records["prior.json"]["covariates"], records["metadata.arrow"])


def _find_day_orders(covariates: list[Records], metadata: pd.DataFrame) -> None:
    from ladle.corpus.dates import day_order

    for covariate in covariates:
        if covariate["kind"] == "time" and covariate["name"] in metadata:
            covariate["dayfirst"] = day_order(metadata[covariate["name"]])


def _name_the_release(model: Records, commit: str) -> None:
    """Add the commit to 0.1.0: three releases had that number, and a seed holds in one."""
    for stage in model["history"]["stages"]:
        if stage["version"] == "0.1.0":
            stage["version"] = f"0.1.0+{commit}"


def _plan_the_start(model: Records, prior: Records | None) -> None:
    """Recover the plan of the start from what version 3 kept of its search."""
    run = model["run"]
    starts, refits, due = (run.pop(name) for name in ("start_words", "refit_words", "starts_due"))
    if model["history"].pop("began_from_model"):
        kind = "earlier"
    elif not (starts or due):
        kind = "random"
    elif prior and (prior["dimensions"] or prior["codes"]):
        kind = "vectors" if prior["dimensions"] else "words"
    elif model["history"]["stages"][0]["parameters"].get("keywords"):
        kind = "steered"
    elif not model["settings"]["steadies_small_corpora"]:
        kind = "crossed"
    else:
        kind = "consensus" if refits else "searched"
    run |= {"plan": {"kind": kind, "n_starts": len(starts) or due}, "is_searching": due > 0}
    run["other_fits"] = None
    if refits:
        top_words = [[words[:10] for words in refit] for refit in refits]
        run["other_fits"] = {"source": "short refits", "top_words": top_words}
    elif len(starts) > 1:  # the first start of k-means is the fit's own
        top_words = starts[1:] if kind in ("vectors", "words") else starts
        source = "partial starts" if kind in ("crossed", "searched") else "starts"
        run["other_fits"] = {"source": source, "top_words": top_words}


_FROM_EACH_VERSION: list[Callable[[Records, str | None], None]] = [
    _from_version_1,
    _from_version_2,
    _from_version_3,
]
