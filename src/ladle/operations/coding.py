"""Draws samples, and adds, changes and lists people's codes. None of it samples the topics."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ladle.core.tallies import Integers
from ladle.corpus import coded_table
from ladle.corpus.codes import Codes, codes_of, means_no_code
from ladle.corpus.coding import NO, UNJUDGED, Coding, key_of
from ladle.counting import counts, differences, margins, sample
from ladle.counting.carrying import carried
from ladle.counting.features import counted_documents, texts_of
from ladle.counting.randomness import with_claim
from ladle.errors import LadleError, warn, whole_number
from ladle.evaluate.findings import Effects
from ladle.evaluate.language import language_of
from ladle.evaluate.topics import names, top_words
from ladle.locales import listed, option, say
from ladle.model import Model
from ladle.operations.files import model_of
from ladle.options.groups import Question
from ladle.options.reading import ReadOptions
from ladle.outline.themes import coarser
from ladle.readers.containers import from_arrow
from ladle.readers.descriptions import descriptions_of
from ladle.readers.formats.text_column import plain
from ladle.storage import tables
from ladle.storage.sheets import Sheet
from ladle.studies.refits import seeded_effects

FROM_TOPICS, FROM_THEMES = "topics", "themes"  # as a codebook
_TEXT_WIDTH = 70  # characters
_N_DESCRIBING = 8  # top words, as the description of a code that was a topic


def with_sample(
    model: Model, n: Any, seed: int | None = None, margin: float | None = None
) -> tuple[Model, Integers]:
    """Draw the next rows to code: `n` of them, or as many as a margin needs."""
    is_counted = counted_documents(model)
    n = (
        whole_number(n, option("n"), 1)
        if margin is None
        else _rows_for(model, margin, int(is_counted.sum()))
    )
    seed = model.settings.seed if seed is None else whole_number(seed, option("random_state"), 0)
    model, rows = sample.drawn(model, n, seed)
    if len(rows) < n:
        warn("Only {n:,} texts are left to code.", n=len(rows))
    return model, rows


def _rows_for(model: Model, margin: Any, n_texts: int) -> int:
    if not isinstance(margin, int | float) or not 0 < margin < 0.5:
        raise LadleError(
            "{option[margin]} must lie between 0 and 0.5, as 0.03 for ±3 points; not {margin!r}.",
            margin=margin,
        )
    if not model.has_codes:
        return margins.plain_rows_for(n_texts, margin)
    return margins.rows_for(counts.overall(model), n_texts, margin)


def texts_to_code(model: Model, rows: Integers) -> pd.DataFrame:
    corpus = model.require_documents().corpus
    table = {coded_table.ID: corpus.ids[rows], coded_table.TEXT: texts_of(corpus, rows)}
    return pd.DataFrame(table).set_axis(rows)


def write_sample(model: Model, rows: Integers, path: Path, language: str | None = None) -> None:
    """Write the texts with an empty column for each code. No guess is shown, as it would bias."""
    spoken = language_of(model, language)
    codebook = codebook_of(model) or {name: "" for _, name in sorted(model.names.items())}
    tick = say("Put x here if this code applies.").text(spoken)
    prompts = {
        coded_table.heading_of(name): f"{tick} {text}".strip() for name, text in codebook.items()
    }
    if not codebook:
        prompts[coded_table.WRITTEN] = say("Type the codes that apply, with ; between them.").text(
            spoken
        )
    none = "none of these" if spoken == "en" else "以上都不是"  # as `means_no_code` knows them
    prompts[none] = say(
        "Put x here if no code applies. A row with no x at all is not coded yet."
    ).text(spoken)
    columns = tables.columns_of(texts_to_code(model, rows)) | {
        name: [None] * len(rows) for name in prompts
    }
    widths = dict.fromkeys(prompts, 14 if codebook else 30) | {coded_table.TEXT: _TEXT_WIDTH}
    sheet = Sheet(
        "To code", [columns], widths=widths, wrapped={coded_table.TEXT}, prompts=prompts, n_frozen=2
    )
    tables.write_table(path, sheet)


def codebook_of(model: Model) -> dict[str, str]:
    return (
        dict(zip(model.code_names(), model.coding.codebook.values(), strict=True))
        if model.coding
        else {}
    )


def _as_stored(model: Model, new: Coding) -> Coding:
    """Give the codes that follow a renamed topic the names that they are stored under."""
    shown, stored = Coding.of_codebook(codebook_of(model)), (model.coding or Coding()).names
    places = enumerate(shown.places_of(new.names))
    return new.renamed({place: stored[known] for place, known in places if known >= 0})


def with_update(model: Model, new: Coding, others: int = UNJUDGED) -> Model:
    return model.with_coding((model.coding or Coding()).updated(_as_stored(model, new), others))


def with_codebook(model: Model, given: Any) -> Model:
    """Add codes that no text has been judged for yet."""
    model.require_documents()
    if isinstance(given, str) and given in (FROM_TOPICS, FROM_THEMES) and not Path(given).is_file():
        given = topics_as_codes(coarser(model) if given == FROM_THEMES else model)
    pairs = [(name, text) for name, text in descriptions_of(given) if not means_no_code(name)]
    if not pairs:
        raise LadleError("The codebook has no codes.")
    keys = pd.Series([key_of(name) for name, _ in pairs])
    if twice := [pairs[place][0] for place in np.flatnonzero(keys.duplicated())]:
        raise LadleError("The codebook has these codes twice: {codes}.", codes=listed(twice, 10))
    return with_update(model, Coding.of_codebook(dict(pairs)))


def topics_as_codes(model: Model) -> dict[str, str]:
    """Return the topics that the user has named, or else all, each with its top words."""
    called, words = names(model), model.vocabulary.to_numpy()[top_words(model, _N_DESCRIBING)]
    chosen = sorted(model.names) or range(model.n_topics)
    by_key = {
        key_of(called[k]): (called[k], ", ".join(map(str, words[k]))) for k in reversed(chosen)
    }
    return dict(reversed(by_key.values()))


def with_codes(
    model: Model,
    given: Any,
    at_random: bool = False,
    columns: Any = None,
    reading: ReadOptions | None = None,
) -> Model:
    """Add codes, given as in `LDA.add_codes`. `columns` are a table's columns of codes."""
    corpus = model.require_documents().corpus
    is_path = isinstance(given, os.PathLike) or (
        isinstance(given, str)
        and plain(given) not in map(plain, corpus.metadata)
        and _is_file(given)
    )
    if isinstance(given, Model) or (is_path and Path(given).suffix == ".ladle"):
        return _with_codes_of(model, model_of(given, option("codes")))
    if is_path or isinstance(from_arrow(given), pd.DataFrame | Mapping):
        codes, rows = _in_table(model, given, columns, reading or ReadOptions())
    else:
        codes, rows = codes_of(corpus, given, "codes"), np.arange(len(corpus))
    # A list gives all of a text's codes. A column may be one of several schemes.
    others = UNJUDGED if codes.are_ticks or codes.columns or columns else NO
    known = model.coding or Coding()
    if not codes.are_ticks:
        codes = codes._replace(names=(*codes.names, *_unused_codes(model, codes.names)))
    if not len((new := codes.coding(rows)).rows):
        raise LadleError("No row has a code, so nothing was stored.")
    is_counted = counted_documents(model)
    if n_blank := int(np.sum(~is_counted[new.rows] & new.marks.any(axis=1))):
        warn("{n:,} coded rows have no text, and are not counted.", n=n_blank)
    if at_random:
        new = with_claim(new, corpus, is_counted, known.drawn_rows())
    model = with_update(model, new, others)
    if np.isin(new.rows, known.drawn_rows()).mean() > 0.5:  # they are meant as the sample
        _warn_of_gaps(model)
    return model


def _unused_codes(model: Model, used: Sequence[str]) -> list[str]:
    """Return codes that were on offer to whoever wrote `used`, as far as the model can tell."""
    shown = replace(model.coding or Coding(), codebook=codebook_of(model))
    if not used:
        return shown.names
    places, is_new = shown.places_of(used), (shown.marks == UNJUDGED).all(axis=0)
    if max(places) < 0:
        return []  # they are of another scheme
    return [name for place, name in enumerate(shown.names) if is_new[place] and place not in places]


def _is_file(name: str) -> bool:
    return os.path.isfile(os.path.expanduser(name)) or Path(name).suffix.lower() in (
        *tables.SUFFIXES,
        ".ladle",
    )


def _with_codes_of(model: Model, other: Model) -> Model:
    other.require_documents()
    if (coding := carried(other, model.require_documents().corpus)) is None:
        raise LadleError("That model has no codes for these texts.")
    return with_update(model, coding.renamed(dict(enumerate(other.code_names()))))


def _in_table(
    model: Model, given: Any, columns: Any, reading: ReadOptions
) -> tuple[Codes, Integers]:
    corpus = model.require_documents().corpus
    own_ids = [stage.source.get("id") for stage in model.history.stages if stage.source]
    ids = [reading.id] if reading.id else [coded_table.ID, *filter(None, own_ids)]
    if isinstance(given, str | os.PathLike):
        keys = ids if reading.id else [*ids, *coded_table.text_headings(corpus)]
        table = coded_table.read_table(given, keys, reading)
    else:
        try:
            table = pd.DataFrame(from_arrow(given))
        except ValueError as error:
            raise LadleError("The codes are not a table: {error}", error=error) from None
        table = table.reset_index(drop=table.index.name not in ids)
    named = [columns] if isinstance(columns, str) else list(columns or ())
    if not named and set(model.sources.label_columns) <= set(table.columns):
        named = list(model.sources.label_columns)
    known = replace(model.coding or Coding(), codebook=codebook_of(model))
    return coded_table.coded_rows(corpus, table, ids, known, named)


def _warn_of_gaps(model: Model) -> None:
    if len(skipped := sample.skipped_rows(model)):
        warn(
            "{n:,} rows of the sample have no mark, so most of the others can't correct the "
            "counts. Where no code applies, tick 'none of these', or give an empty list. Their "
            "ids are {ids}.",
            n=len(skipped),
            ids=listed(model.require_documents().corpus.ids[skipped], 10),
        )


def with_renamed_codes(model: Model, given: Mapping[str, str | None]) -> Model:
    model.require_documents()
    if not isinstance(given, Mapping) or not all(isinstance(name, str) for name in given):
        raise LadleError('Give a dict from old names to new ones, such as {{"Cost": "Price"}}.')
    shown, stored = Coding.of_codebook(codebook_of(model)), model.coding or Coding()
    places = shown.places_of(given)
    if unknown := [repr(name) for name, place in zip(given, places, strict=True) if place < 0]:
        raise LadleError(
            "The model has no code {unknown}. Its codes are: {codes}.",
            unknown=listed(unknown, 10),
            codes=listed(shown.names, 20) or say("none"),
        )
    new = dict[int, str | None]()
    for place, name in zip(places, given.values(), strict=True):
        typed = None if name is None else descriptions_of([name])[0][0]
        other = shown.places_of([typed])[0] if typed else -1
        new[place] = typed if other < 0 or other in places else stored.names[other]
    return model.with_coding(stored.renamed(new))


def coded_texts(model: Model) -> pd.DataFrame:
    """Return people's codes as a table that `with_codes` reads again."""
    coding = model.coding or Coding()
    table = texts_to_code(model, coding.rows)
    table[coded_table.AT_RANDOM] = sample.sample_of(model).is_sampled
    marks = np.where(coding.marks == UNJUDGED, "?", coding.marks.astype(object))
    headings = list(map(coded_table.heading_of, model.code_names()))
    return pd.concat([table, pd.DataFrame(marks, coding.rows, headings).infer_objects()], axis=1)


def write_coded_texts(model: Model, path: Path) -> None:
    columns = tables.columns_of(coded_texts(model))
    tables.write_table(
        path, Sheet("Coded texts", [columns], widths={coded_table.TEXT: _TEXT_WIDTH}, n_frozen=2)
    )


def effects(
    model: Model, question: Question, of: str, n_seeds: int, n_jobs: int | None, client: Any = None
) -> Effects:
    """Test differences in topics or in codes, and warn of their cautions."""
    if of not in ("topics", "codes"):
        raise LadleError("{option[of]} is 'topics' or 'codes', not {of!r}.", of=of)
    if of == "topics":
        return seeded_effects(model, question, n_seeds, n_jobs, client)
    if n_seeds:
        raise LadleError(
            "Other seeds check findings about topics. For codes, leave {option[n_seeds]} out."
        )
    found = differences.effects(model, question)
    for caution in found.cautions:
        warn(caution)
    return found
