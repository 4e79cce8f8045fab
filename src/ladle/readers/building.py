"""The second half of reading: from cut texts or counts to the words that a corpus keeps."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from ladle.core.tokens import Join, Tokens, renumbered
from ladle.errors import LadleError
from ladle.locales import Message, joined, option, say
from ladle.options.text import TEXT_OPTIONS, TextOptions
from ladle.readers import boilerplate
from ladle.readers.common import Findings
from ladle.readers.duplicates import without_copies
from ladle.readers.facts import NO_FACTS, Facts
from ladle.readers.file_groups import rules_for
from ladle.readers.formats.counts import Counts
from ladle.readers.ingested import Ingested
from ladle.readers.intake import Intake, commonest, cut_again
from ladle.readers.matrix import ingest_matrix
from ladle.readers.repeated_texts import RepeatedTexts, commonest_texts
from ladle.readers.sources import Content
from ladle.readers.text_options import as_given
from ladle.runtime.progress import activity
from ladle.text import unmatched
from ladle.text.cutting import Rules, mended, normalise
from ladle.text.language import UNKNOWN, function_words
from ladle.text.learning import learn_steps
from ladle.text.steps import CleanedTexts, TextSteps
from ladle.text.vocabulary import select_words

_N_SAMPLED = 1000  # texts, in which languages are sought


@activity("Choosing the words")
def build(content: Content, options: TextOptions, split: int | None = None) -> Ingested:
    """Apply the text options to what was read. `split` is the length that texts were cut to."""
    rows, findings = content.rows, deepcopy(content.findings)
    if isinstance(rows, Counts):
        made = _from_counts(rows, options, split)
        n_rows = len(made.offsets) - 1
    else:
        _require_documents(rows, findings)
        ids, metadata = content.ids, content.metadata
        if findings:
            ids, metadata = rows.final_ids(), rows.metadata()
        made = _from_intake(rows, options, ids, metadata, content.join)
        n_rows = sum(passage <= 1 for passage in rows.passages)
        if findings:
            findings.notes += [*_notes_on_rows(made, findings, split), *(made.facts.notes or ())]
    facts = made.facts.changed(source=content.source, options=as_given(options), split=split)
    facts = facts.changed(separate=content.source.get("separate") or None)
    return made._replace(facts=_with_findings(facts, findings, n_rows) if findings else facts)


def _require_documents(intake: Intake, findings: Findings | None) -> None:
    if intake.ids:
        return
    if findings and findings.skipped:
        files = (say("{file}: {reason}", **each) for each in findings.skipped[:3])
        raise LadleError(
            "The input has no documents. Skipped {skipped}", skipped=joined(files, "; ")
        )
    raise LadleError("The input has no documents.")


def _notes_on_rows(made: Ingested, findings: Findings, split: int | None) -> Iterator[Message]:
    if n_repeated := int(made.ids.duplicated().sum()):
        yield say(
            "{n_repeated:,} documents have the id of an earlier one; all are kept",
            n_repeated=n_repeated,
        )
    if len(made.ids) == 1 and findings.formats == ["document"] and not split:
        yield say(
            "the file is one text, so it is one document. To find its topics, cut it into "
            "passages with {option[split=200]}; if each line is a document, give "
            "{option[format='lines']}"
        )


def _with_findings(facts: Facts, findings: Findings, n_rows: int) -> Facts:
    def listed(values: list[str]) -> str | None:
        return ", ".join(dict.fromkeys(values)) or None

    return facts.changed(
        format=listed(findings.formats),
        encoding=listed(findings.encodings),
        text_column=listed(findings.text_columns),
        text_columns=list(dict.fromkeys(findings.text_columns)),
        rows=n_rows + findings.blank_rows,
        blank_rows=findings.blank_rows,
        skipped=findings.skipped,
        notes=findings.notes,
    )


def _from_intake(
    intake: Intake, options: TextOptions, ids: Any, metadata: Any, join: Join | None
) -> Ingested:
    n_given, copies = len(intake.excerpts), None
    if options.drop_duplicates:
        intake, ids, metadata, copies = without_copies(intake, ids, metadata)
    repeats = boilerplate.repeats_in(intake)
    rules = _with_all_languages(intake, options)
    if options.drop_repeated:
        rules = rules._replace(repeated=tuple(repeat.key for repeat in repeats))
    if rules != intake.rules:
        intake = cut_again(intake, options, rules)
    counts, no_answer_rows = intake.cut.counts(), intake.no_answer_rows()
    if no_answer_rows and not counts:
        raise LadleError(
            "No text is an answer with words: {n:,} are such as {example!r}. If those are "
            "answers, give {option[no_answer=None]}.",
            n=len(no_answer_rows),
            example=intake.excerpts[no_answer_rows[0]],
        )
    if not counts:
        raise LadleError("The documents hold no words, only blanks, numbers, links or punctuation.")
    steps = learn_steps(intake.cut, counts, options, intake.rules, intake.excerpts)
    cleaned = CleanedTexts(steps, intake.cut)
    if not any(cleaned.forms):
        raise LadleError(
            "No word is left without the stop words and those under {min_length} characters. Give "
            "{option[stop_words=None]}, or lower {option[min_length]}.",
            min_length=steps.min_length,
        )
    unmatched.warn_of_entries(options, steps, counts, cleaned)
    repeated = RepeatedTexts(intake)
    selection = select_words(
        cleaned.words, cleaned, options, steps.kept, steps.named_words, repeated.is_pasted()
    )
    steps = replace(steps, too_common=frozenset(compress(cleaned.words, selection.too_common)))
    kept = sorted(np.flatnonzero(selection.keep).tolist(), key=cleaned.words.__getitem__)
    renumber = np.full(len(cleaned.words), -1, np.int32)
    renumber[kept] = np.arange(len(kept))
    words, offsets = renumbered(cleaned, renumber, join)

    counts = counts if cleaned.cut is intake.cut else cleaned.cut.counts()
    stopped = {
        w: counts[w]
        for w, form in zip(cleaned.cut.words, cleaned.forms, strict=True)
        if w and not form and counts[w]
    }
    lost = np.where(selection.keep, 0, selection.counts)
    removed = [*stopped, *cleaned.words], np.concatenate([list(stopped.values()), lost])
    n_dropped = n_given - len(intake.excerpts)
    notes = [
        *repeated.notes(),
        *boilerplate.notes_on(repeats, options.drop_repeated),
        *_notes_on_words(intake, steps, options),
    ]
    if options.drop_duplicates:
        notes.append(say("{n_dropped:,} copies of earlier texts are left out", n_dropped=n_dropped))
    vocabulary = [cleaned.words[word] for word in kept]
    first = int(np.argmax(np.diff(offsets) > 0))
    sample = words[offsets[first] : offsets[first + 1]][:40]
    facts = Facts(
        duplicates=repeated.n_duplicates,
        placeholders=commonest_texts(intake.excerpts, least=2),
        no_answers=commonest_texts(intake.excerpts[row] for row in no_answer_rows) or None,
        no_answer_rows=no_answer_rows or None,
        removed_words=commonest(*removed),
        pruned_words={
            word: int(lost[cleaned.words.index(word)]) for word in commonest(cleaned.words, lost)
        },
        removed_tokens={"stop_words": sum(stopped.values()), "frequency": int(lost.sum())},
        min_df=selection.min_df,
        max_df=selection.max_df,
        notes=notes,
        dropped_duplicates=n_dropped if options.drop_duplicates else None,
        copies=copies or None,
        sample={"before": intake.excerpts[first], "after": [vocabulary[word] for word in sample]},
    )
    return Ingested(
        words,
        offsets,
        vocabulary,
        ids,
        metadata,
        excerpts=intake.excerpts,
        texts=intake.texts,
        steps=steps,
        cut=intake.cut,
        facts=facts,
    )


def _with_all_languages(intake: Intake, options: TextOptions) -> Rules:
    """Add the analysers for languages that the first texts lacked."""
    sample, rules = intake.excerpts[:: len(intake.excerpts) // _N_SAMPLED + 1], intake.rules
    of_all = rules_for(sample, options)
    if set(of_all.analysed) <= set(rules.analysed):
        return rules
    analysed = tuple(sorted({*rules.analysed, *of_all.analysed}))
    return rules._replace(analysed=analysed, is_japanese=of_all.is_japanese)


def _notes_on_words(intake: Intake, steps: TextSteps, options: TextOptions) -> Iterator[Message]:
    if options.tokenizer is None and (n := sum(mended(e) != e for e in intake.excerpts)):
        yield say("at least {n:,} texts were encoded twice, and are read as meant", n=n)
    if steps.language == UNKNOWN and options.stop_words is None:
        yield say(
            "the language is not one that Ladle recognises; give the option {option[language]}"
        )
    elif options.stop_words is None and not function_words(steps.language):
        yield say(
            "Ladle has no stop list for {language!r}; give {option[stop_words]}",
            language=steps.language,
        )
    if intake.rules.is_segmented and options.tokenizer is None:
        yield say("the Chinese has spaces between its words, and is not cut again")


def _from_counts(file: Counts, options: TextOptions, split: int | None) -> Ingested:
    """Build from a count file. Its columns stay, except for the cuts that the user asks for."""
    given = [name for name in as_given(options) if TEXT_OPTIONS[name].needs_text]
    for name in [*given, *(["split"] if split else [])]:
        raise LadleError(
            "A count file has no text, so {name} can't apply to it.", name=option(name)
        )
    counts = ingest_matrix(file.matrix, file.vocabulary, file.ids)
    stop_words = (options.stop_words or frozenset()) | options.extra_stop_words
    cuts = options.min_df, options.max_df, options.max_features
    if not stop_words and cuts == (None, None, None):
        return counts
    named = counts.vocabulary
    words = list(map(str, range(named)) if isinstance(named, int) else named)
    unmatched.warn_of_stop_words(options.extra_stop_words, set(words))
    kept_words = {*options.keep_words, *map(normalise, options.keep_words)}
    allowed = np.array([word not in stop_words or word in kept_words for word in words])
    asked = TextOptions(
        min_df=options.min_df or 1, max_df=options.max_df or 1.0, max_features=options.max_features
    )
    tokens = Tokens(counts.words, counts.offsets, len(words))
    batches = (batch.kept(allowed[batch.ids]) for batch in tokens.batches())
    selection = select_words(words, batches, asked, kept_words)
    keep, limits = selection.keep, Facts(min_df=selection.min_df, max_df=selection.max_df)
    renumber = np.where(keep, np.cumsum(keep) - 1, -1)
    kept = renumbered(tokens.batches(), renumber)
    return Ingested(
        *kept,
        list(compress(words, keep)),
        counts.ids,
        facts=limits if cuts[:2] != (None, None) else NO_FACTS,
    )
