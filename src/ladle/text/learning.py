"""Chooses the text steps for a corpus, from its words and the user's options."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ladle.core.tokens import Batch
from ladle.errors import LadleError
from ladle.locales import listed
from ladle.options.text import TextOptions
from ladle.text import chinese
from ladle.text.characters import HAN, HANGUL
from ladle.text.cutting import GAP, LONGEST_WORD, Rules
from ladle.text.language import KNOWN_BY_SCRIPT, UNKNOWN, find_languages, function_words
from ladle.text.lemmas import require_lemmas
from ladle.text.negations import NEGATIONS
from ladle.text.no_answer import nothing_words
from ladle.text.parts_of_speech import tagged_by_use, tags_of
from ladle.text.sequences import phrase_of
from ladle.text.several_languages import Languages, codes_of, several_languages
from ladle.text.speech import fillers
from ladle.text.steps import CleanedTexts, Cut, TextSteps, neighbours
from ladle.text.synonyms import resolved

_PHRASE_COUNT = 5  # a pair that is rarer may be chance
_PHRASE_NPMI = 0.5  # from which two words are one phrase


def learn_steps(
    cut: Cut, counts: dict[str, int], options: TextOptions, rules: Rules, sample: Sequence[str]
) -> TextSteps:
    if options.language:
        languages, several = [options.language], Languages()
    else:
        several = several_languages(sample)
        languages = [*find_languages(counts, sample), *codes_of(several)]
    has_chinese = "zh" in languages and options.tokenizer is None
    negations = "zh" if has_chinese and options.negations is None else None
    if options.negations and (negations := languages[0]) not in NEGATIONS:
        raise LadleError(
            "Ladle knows the negations of {known}; not of {language}.",
            known=listed(NEGATIONS),
            language=negations,
        )
    stop_words = options.stop_words
    if stop_words is None:
        stop_words = _usual_stop_words([*languages, *rules.analysed], counts)
    if options.pos and languages[0] != "zh":
        raise LadleError(
            "{option[pos]} works only for Chinese, and the language of these texts is "
            "{language!r}. Leave it out, or give {option[language='zh']} if they are Chinese.",
            language=languages[0],
        )
    if options.lemmatize:
        require_lemmas(languages[0])
    steps = TextSteps(
        languages[0],
        stop_words | options.extra_stop_words,
        options.min_length or 2,
        options.lemmatize and languages[0] != "zh",  # Chinese words have one form
        options.terms,
        own_tokenizer=options.tokenizer is not None,
        tokenizer=options.tokenizer,
        wanted=frozenset() if options.min_length else _single_words(has_chinese, rules, counts),
        negations=negations,
        tags=tags_of(options.pos),
        languages=several,
        **rules._asdict(),
    )
    if options.pos:
        steps = replace(steps, tagged_by_use=frozenset(tagged_by_use(cut.words, cut, steps.tags)))
    if options.synonyms:
        spelled = steps.spell(word for pair in options.synonyms for word in pair)
        forms = {entry: phrase_of(words) if words else entry for entry, words in spelled.items()}
        pairs = ((forms[word], forms[stand_in]) for word, stand_in in options.synonyms)
        steps = steps.wanting(spelled.values()).replacing(resolved(pairs))
    nothing = nothing_words(sample) - options.extra_stop_words if options.stop_words is None else ()
    if kept := [*options.keep_words, *sorted(nothing)]:
        steps = steps.keeping(kept)
    if options.phrases is True:
        cleaned = CleanedTexts(steps, cut)
        steps = replace(steps, pairs=_collocations(cleaned))
        if steps.lemmatize:
            steps = steps.replacing(_as_written(steps.pairs, cleaned))
    # A struck phrase goes as a whole, and its words stay where they stand alone.
    struck = options.extra_stop_words
    known = {*map(phrase_of, steps.pairs), *steps.named_words}
    phrases = sorted(word for word in struck - known if "_" in word and len(word) <= LONGEST_WORD)
    runs = [run for run in steps.spell(phrases).values() if len(run) > 1] if phrases else []
    steps, struck = steps.wanting(runs), struck | {*map(phrase_of, runs)}
    # The words that these steps make never pass the stop list, so they are dropped last.
    made = {
        *map(phrase_of, steps.pairs + steps.sequences),
        *(term.replace(" ", "_") for term in steps.terms),
        *(stand_in for _, stand_in in steps.replacements if stand_in),
    }
    return steps.replacing(dict.fromkeys(made & struck - steps.kept))


def _usual_stop_words(languages: Sequence[str], counts: Mapping[str, int]) -> frozenset[str]:
    known = [code for code in languages if code != UNKNOWN]
    words = frozenset().union(*(function_words(code) | fillers(code, counts) for code in known))
    if languages[0] in KNOWN_BY_SCRIPT and "en" not in languages:
        # Such texts often hold some English, but also words such as IT, US and WHO.
        words |= function_words("en") - {"it", "us", "who"}
    return words


def _single_words(has_chinese: bool, rules: Rules, words: Iterable[str]) -> frozenset[str]:
    """Return the words of one character that count. An analyser gives none that is only grammar."""
    letters = (HAN if rules.is_japanese else "") + (HANGUL if "ko" in rules.analysed else "")
    found = filter(re.compile(f"[{letters}]").fullmatch, words) if letters else ()
    return frozenset([*found, *(chinese.SINGLE_WORDS if has_chinese else ())])


def _as_written(pairs: Sequence[tuple[str, str]], cleaned: CleanedTexts) -> dict[str, str]:
    """Map each phrase of lemmas to its commonest spelling: united_states, not unite_state."""
    together: Counter[int] = Counter()
    is_part = {word for pair in pairs for word in pair}
    is_wanted = np.array([form in is_part for form in cleaned.forms])
    for batch in cleaned.cut:
        ids = np.where(is_wanted[batch.ids], batch.ids, GAP)
        together.update(neighbours(Batch(ids, batch.lengths))[1].tolist())
    spellings, wanted = {}, set(pairs)
    for pair, _ in reversed(together.most_common()):
        ids = np.array([pair >> 32, pair & 0xFFFFFFFF])
        forms, words = (
            tuple(listed[n] or "" for n in ids) for listed in (cleaned.forms, cleaned.cut.words)
        )
        if forms in wanted:
            spellings[phrase_of(forms)] = phrase_of(
                tuple(word.removesuffix("'s") for word in words)
            )
    return {phrase: written for phrase, written in spellings.items() if written not in spellings}


def _collocations(cleaned: CleanedTexts) -> tuple[tuple[str, str], ...]:
    """Find pairs that stand together far more often than chance, by their NPMI."""
    singles = np.zeros(len(cleaned.words))
    together: Counter[int] = Counter()
    for batch in cleaned.with_gaps():
        np.add.at(singles, batch.ids, 1)
        pairs, counts = np.unique(neighbours(batch)[1], return_counts=True)
        together.update(dict(zip(pairs.tolist(), counts.tolist(), strict=True)))
    common = [(pair, count) for pair, count in together.items() if count >= _PHRASE_COUNT]
    pairs, counts = np.array(common, np.int64).reshape(-1, 2).T
    firsts, seconds = pairs >> 32, pairs & 0xFFFFFFFF
    n_tokens = singles.sum()
    lift = counts * n_tokens / (singles[firsts] * singles[seconds])
    chosen = (np.log(lift) >= _PHRASE_NPMI * np.log(n_tokens / counts)) & (firsts != seconds)
    found = zip(firsts[chosen], seconds[chosen], strict=True)
    return tuple(sorted((cleaned.words[first], cleaned.words[second]) for first, second in found))
