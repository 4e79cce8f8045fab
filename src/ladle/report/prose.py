"""The page's sentences about this model."""

from collections.abc import Mapping
from typing import Any

import ladle
from ladle.history import joined_words
from ladle.ingest.text.chinese import SINGLE_WORDS
from ladle.ingest.text.language import NAMES
from ladle.ingest.text.sequences import phrase_of
from ladle.model import Model
from ladle.training.schedule import climbing_warning

_NEAR_DUPLICATE, _TINY_SHARE = 0.8, 0.05  # a cosine; a fraction of an even share
_MOSTLY_KEYWORDS = 0.5


def overview(model: Model, summary: Mapping[str, Any]) -> str:
    return (
        f"{summary['documents']:,} documents, {summary['tokens']:,} tokens "
        f"and a vocabulary of {summary['vocabulary']:,} words."
    )


def flags(row: Mapping[Any, Any], n_topics: int, keyword_share: float) -> list[str]:
    found = []
    if keyword_share >= _MOSTLY_KEYWORDS:
        found.append(
            f"It holds little besides its keywords, which are {keyword_share:.0%} of its tokens."
        )
    if row["share"] < _TINY_SHARE / n_topics:
        found.append("It holds almost no text.")
    if row["npmi"] < 0:
        found.append(
            "Its top words seldom appear in the same document, so it may not be one theme."
        )
    if row["similarity"] >= _NEAR_DUPLICATE:
        found.append(f"It is nearly a duplicate of topic {row['closest']}.")
    return found


def reading(summary: Mapping[str, Any]) -> list[tuple[str, str]]:
    removed = summary.get("removed_tokens", {})
    counts = {
        "Rows read": summary.get("rows"),
        "Blank rows": summary.get("blank_rows") or None,
        "Files skipped": len(summary.get("skipped", ())) or None,
        "Documents": summary["documents"],
        "Used": summary["documents"] - summary["empty"],
        "Empty": summary["empty"],
        "Duplicated, and kept": summary["duplicates"],
        "Duplicated, and left out": summary.get("dropped_duplicates"),
        "Tokens kept": summary["tokens"],
        "Tokens removed as stop words or too short": removed.get("stop_words"),
        "Tokens removed as too rare or too common": removed.get("frequency"),
    }
    rows = [(name, f"{count:,}") for name, count in counts.items() if count is not None]
    if summary.get("removed_words"):
        rows.append(("Commonest words removed", " ".join(summary["removed_words"])))
    return rows


def verdict(model: Model, summary: Mapping[str, Any]) -> str:
    run = model.run
    if run.starts_due:
        return (
            "Training was interrupted in the search, so these topics are random. "
            "Finish it with: ladle resume"
        )
    if not run.finished:
        return f"Training was interrupted after {run.sweep:,} sweeps. Finish it with: ladle resume"
    if model.history.refinements:
        return f"The model was refined, and has run {run.sweep - run.trace[0][0]:,} sweeps since."
    if run.converged:
        has_fallen = run.trace[-1][1] < max(value for _, value in run.trace[:5])
        spreading = " The line falls at first, as the chain spreads out from its sharp start."
        return f"The fit levelled off after {run.averaging_from:,} sweeps.{spreading * has_fallen}"
    return climbing_warning(run, summary["tokens"]) or (
        f"Training ran {run.sweep:,} sweeps without meeting the stopping rule. "
        "If the line is nearly flat, more would change little."
    )


def methods(model: Model, summary: Mapping[str, Any]) -> str:
    settings, steps, sentences = model.settings, model.steps, []
    if summary.get("split"):
        sentences.append(f"Long texts were cut into passages of about {summary['split']} words.")
    if steps is not None:
        done = [
            "cut into words by our own tokenizer"
            if steps.own_tokenizer
            else "lower-cased and cut into words",
            *["lemmatised"] * steps.lemmatize,
            *["joined into phrases"] * bool(steps.pairs or steps.terms),
        ]
        language = f"{NAMES[steps.language]} texts" if steps.language in NAMES else "Texts"
        sentences.append(
            f"{language} were {', '.join(done)}. "
            f"We removed {len(steps.stop_words):,} listed stop words "
            f"and words shorter than {steps.min_length} characters."
        )
        if steps.negations:
            sentences.append("A negation was joined to the word after it.")
        if steps.wanted >= SINGLE_WORDS:
            sentences.append("Listed Chinese words of one character were kept.")
    if dropped := summary.get("dropped_duplicates"):
        sentences.append(f"We left out {dropped:,} copies of earlier texts.")
    if "min_df" in summary and "max_df" in summary:
        sentences.append(
            f"We kept words found in {summary['min_df']:,} to {summary['max_df']:,} documents."
        )
    refined, learned = (
        model.history.replacements(),
        set(map(phrase_of, steps.pairs if steps else ())),
    )
    if synonyms := [
        (w, to)
        for w, to in (steps.replacements if steps else ())
        if to and w not in refined and w not in learned
    ]:
        sentences.append(f"We counted {joined_words(synonyms)}.")
    n_first = model.n_topics - sum(done.n_gained for done in model.history.refinements)
    eta = "an eta for each word," if model.eta.by_word else "eta"
    how = {True: "learned by Minka's fixed point", False: "fixed"}
    states = (
        f"average {model.n_states} states of the chain"
        if model.n_states > 1
        else "come from the last state"
    )
    return " ".join(
        [
            *sentences,
            f"The corpus had {overview(model, summary)}",
            f"We fitted latent Dirichlet allocation with {n_first} topics by "
            "collapsed Gibbs sampling in "
            f"Ladle {ladle.__version__}, for {model.run.sweep:,} sweeps (seed {settings.seed}, "
            f"partitions {settings.partitions}).",
            *_search(model, n_first),
            *_steering(model),
            f"The document-topic prior was {how[model.alpha.is_learned]} (alpha {model.alpha}), "
            "and the topic-word prior "
            f"was {how[model.eta.is_learned]} ({eta} {model.eta}). Estimates {states}.",
        ]
    )


def _steering(model: Model) -> list[str]:
    said = [
        f"We {'then ' * bool(number)}refined the model and sampled on from its last state. {done}"
        for number, done in enumerate(model.history.refinements)
    ]
    if any(done.merged for done in model.history.refinements):
        said.append("A merged topic is the sum of its parts, which the sampler kept apart.")
    if model.keywords:
        listed = "; ".join(
            f"{name}: {', '.join(words)}" for name, words in model.codebook().items()
        )
        said.append(
            f"Keywords steered {len(model.keywords.by_topic)} of the topics ({listed}). "
            f"Each had a prior count in its topic of {model.keywords.weight:g} times "
            "its count in the corpus."
        )
    return said


def _search(model: Model, n_topics: int) -> list[str]:
    if model.history.began_from_model:
        return ["The chain started from the topics of an earlier model."]
    if not (n_starts := len(model.run.start_words)):
        return []
    chains = "one short chain" if n_starts == 1 else f"{n_starts} short chains"
    crossing = ", and they were crossed in pairs and merged down again until one was left"
    if model.keywords:
        crossing = ", which were crossed in pairs, merging free topics by the gain in the log joint"
        return [f"The chain's start came from a search with {chains}{crossing * (n_starts > 1)}."]
    return [
        f"The chain's start came from a search: {chains} of {2 * n_topics} topics "
        f"{'was' if n_starts == 1 else 'were'} merged down to {n_topics} by the gain in the "
        f"log joint{crossing * (n_starts > 1)}."
    ]
