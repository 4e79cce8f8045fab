"""The words that the page can show or find, as places in one shared list."""

from itertools import pairwise
from typing import Any

import numpy as np

from ladle.evaluate.topics import best, top_rows, top_words, words_by_language
from ladle.model import Model

_N_IN_TABLE = 7  # words of each language in the table of topics
_N_BARS = 15  # words in a topic's chart
_N_IN_CLOUD = 50  # words in a topic's cloud
_MOST_SEARCHED = 300_000  # pairs of a topic and a word
_FINE_SLIDER_UP_TO = 500  # topics; beyond, only these relevances are exact
_MOST_CUT_AGAIN = 1_000_000  # tokens, to find words' inflected forms
_COARSE = (0, 0.3, 0.5, 1)


def contents(model: Model, with_texts: bool) -> dict[str, Any]:
    """Gather the page's words. `shown` has p(w | topic) of all that it can bring up.

    `found` lists by rank the words that a topic uses more than the corpus does; -1 is any other.
    """
    in_corpus = model.frequencies() / model.frequencies().sum()
    is_fine = model.n_topics <= _FINE_SLIDER_UP_TO
    ranked = np.hstack(
        [
            top_words(model, _N_IN_CLOUD),
            *(
                top_words(model, _N_BARS, r)
                for r in (np.arange(20) / 20 if is_fine else _COARSE[:-1])
            ),
        ]
    )
    probabilities, shown = model.probabilities(ranked), []
    for words, values in zip(ranked, probabilities, strict=True):
        places = np.unique(words, return_index=True)[1]
        places = places[in_corpus[words[places]] > 0]
        shown.append((words[places], values[places]))
    found, depth = _searchable(model, in_corpus)
    used = np.unique(np.concatenate([*(words for words, _ in shown), *found]))
    used = used[used >= 0]
    numbers = np.full(len(in_corpus) + 1, -1)
    numbers[used] = np.arange(len(used))
    listed = {word: place for place, word in enumerate(model.vocabulary[used])}
    forms = _other_forms(model, with_texts)
    return {
        "list": model.vocabulary[used].tolist(),
        "counts": model.frequencies()[used].round().astype(np.int64).tolist(),
        "tokens": round(model.frequencies().sum()),
        "shown": [
            [numbers[words].tolist(), values.astype(np.float32).astype(str).astype(float).tolist()]
            for words, values in shown
        ],
        "byLanguage": list(words_by_language(model, _N_IN_TABLE).items()),
        "found": [numbers[words].tolist() for words in found],
        "depth": depth,
        "areLemmas": bool(model.steps and model.steps.lemmatize),
        "forms": [[form, listed[word]] for form, word in forms.items() if word in listed],
    }


def _other_forms(model: Model, with_texts: bool) -> dict[str, str | None]:
    """Map synonyms, and inflected words in the texts, to the words that they count as."""
    steps = model.steps
    if steps is None or (steps.own_tokenizer and steps.tokenizer is None):
        return {}
    stand_ins = dict(steps.replacements)
    if not (steps.lemmatize and with_texts and model.documents):
        return stand_ins
    corpus, cutter = model.documents.corpus, steps.cutter()
    step = -(-len(corpus.words) // _MOST_CUT_AGAIN)
    cutter(corpus.texts_at([*top_rows(model, 10).ravel(), *range(0, len(corpus), step)]))
    found = list(cutter.words)
    pairs = zip(found, steps.forms(found), strict=True)
    return stand_ins | {
        word: stand_ins.get(form, form) for word, form in pairs if word and form and form != word
    }


def _searchable(model: Model, in_corpus: Any) -> tuple[list[Any], int | None]:
    """List each topic's searchable words. If any list was cut, also return its length."""
    counts, depth = model.counts, max(_N_BARS, _MOST_SEARCHED // model.n_topics)
    # Half a token on average; but a word that is spread thinner still belongs somewhere.
    least = np.zeros(len(in_corpus))
    np.maximum.at(least, counts.indices, counts.data)
    least = np.minimum(least, 0.5)
    found, is_cut = [], False
    for first, end in pairwise(counts.indptr.tolist()):
        words, means = counts.indices[first:end], counts.data[first:end]
        n_held, total = int(np.sum(means >= least[words])), means.sum()
        order = best(np.where(means >= least[words], means, 0), min(depth, n_held) or 1)
        is_own = means[order] >= 0.999 * total * in_corpus[words[order]]
        is_own[:_N_BARS] = True
        found.append(np.where(is_own, words[order], -1))
        is_cut |= bool(n_held > depth)
    return found, depth if is_cut else None
