"""The methods paragraph, from the record of what was done."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ladle.core.copies import MOST_COPIES
from ladle.corpus.base import base_of
from ladle.counting import wording
from ladle.counting.counts import design_of
from ladle.errors import decimal
from ladle.evaluate.reliability import source_of_reliability
from ladle.locales import NOTHING, Message, joined, listed, say, together
from ladle.model import Model
from ladle.model.history import History, Refinement, Stage, joined_words
from ladle.model.run import StartPlan
from ladle.report import prior_methods, themes
from ladle.text import no_answer
from ladle.text.chinese import SINGLE_WORDS
from ladle.text.language import NAMES
from ladle.text.morphemes import ANALYSERS
from ladle.text.sequences import phrase_of
from ladle.text.steps import TextSteps

_MOST_LISTED = 100  # words in a sentence; a longer list stands after the paragraph
_LISTS = {
    "stop_words": say("Our stop list"),
    "extra_stop_words": say("Our extra stop words"),
    "keep_words": say("The words that we kept"),
    "no_answer": say("The texts that we took for no answer"),
    "phrases": say("Our phrases"),
}
_SETTINGS = {
    "n_averaged": say("the number of averaged states"),
    "sampler": say("the sampler"),
    "partitions": say("the number of partitions"),
    "random_state": say("the seed"),
    "keyword_weight": say("the weight of keywords"),
}
_JOINING = {
    "crossed": say(", and they were crossed in pairs and merged down again until one was left"),
    "consensus": say(", and documents were then grouped by k-means on their mixes in the chains"),
    "steered": say(
        ", which were crossed in pairs, merging free topics by the gain in the log joint"
    ),
    "searched": say(", which were then combined"),
}
_REFERENCES = {
    "Angelopoulos et al., 2023": (
        "Angelopoulos, A. N., Bates, S., Fannjiang, C., Jordan, M. I., & Zrnic, T. (2023). "
        "Prediction-powered inference. Science, 382(6671), 669–674."
    ),
    "Blei et al., 2003": (
        "Blei, D. M., Ng, A. Y., & Jordan, M. I. (2003). Latent Dirichlet allocation. Journal of "
        "Machine Learning Research, 3, 993–1022."
    ),
    "Bouma, 2009": (
        "Bouma, G. (2009). Normalized (pointwise) mutual information in collocation extraction. "
        "Proceedings of GSCL, 31–40."
    ),
    "Griffiths & Steyvers, 2004": (
        "Griffiths, T. L., & Steyvers, M. (2004). Finding scientific topics. Proceedings of the "
        "National Academy of Sciences, 101(suppl. 1), 5228–5235."
    ),
    "McCallum, 2002": "McCallum, A. K. (2002). MALLET: A machine learning for language toolkit.",
    "Mimno & McCallum, 2008": (
        "Mimno, D., & McCallum, A. (2008). Topic models conditioned on arbitrary features with "
        "Dirichlet-multinomial regression. Proceedings of UAI, 411–418."
    ),
    "Mimno et al., 2009": (
        "Mimno, D., Wallach, H. M., Naradowsky, J., Smith, D. A., & McCallum, A. (2009). "
        "Polylingual topic models. Proceedings of EMNLP, 880–889."
    ),
    "Minka, 2000": "Minka, T. P. (2000). Estimating a Dirichlet distribution. Technical report.",
    "Ramage et al., 2011": (
        "Ramage, D., Manning, C. D., & Dumais, S. (2011). Partially labeled topic models for "
        "interpretable text mining. Proceedings of KDD, 457–465."
    ),
    "Reimers & Gurevych, 2019": (
        "Reimers, N., & Gurevych, I. (2019). Sentence-BERT: Sentence embeddings using Siamese "
        "BERT-networks. Proceedings of EMNLP-IJCNLP, 3982–3992."
    ),
    "Särndal et al., 1992": (
        "Särndal, C.-E., Swensson, B., & Wretman, J. (1992). Model assisted survey sampling. "
        "Springer."
    ),
    "Wilson, 1927": (
        "Wilson, E. B. (1927). Probable inference, the law of succession, and statistical "
        "inference. Journal of the American Statistical Association, 22(158), 209–212."
    ),
    "Yan et al., 2009": (
        "Yan, F., Xu, N., & Qi, Y. (2009). Parallel inference for latent Dirichlet allocation on "
        "graphics processing units. Advances in Neural Information Processing Systems, 2134–2142."
    ),
}
LDA_CITED = say("latent Dirichlet allocation (Blei et al., 2003)")
GIBBS_CITED = say("collapsed Gibbs sampling (Griffiths & Steyvers, 2004)")


def paragraph(model: Model, history: History, summary: Mapping[str, Any]) -> Message:
    first, *later = stages = history.stages
    ends = [*(stage.first_sweep for stage in later), model.run.sweep]
    stopped = [*(stage.follows_interruption for stage in later), not model.run.finished]
    said = [*reading(model, first, summary)]
    if first.kind == "fit":
        said += [_size(first), *_fit(model, first, ends[0], stopped[0])]
    elif first.kind == "import":
        said += [_size(first), _imported(first)]
    else:
        said.append(_unrecorded(model, summary, ends[0]))
    refinements, is_learned = (
        iter(history.refinements),
        model.alpha.is_learned or model.eta.is_learned,
    )
    for before, stage, end, was_stopped in zip(stages, later, ends[1:], stopped[1:], strict=False):
        said += _refined(next(refinements)) if stage.kind == "refine" else _added(before, stage)
        said.append(_sampled_on(stage, end - stage.first_sweep, was_stopped))
        if stage.trust not in (None, before.trust) and not stage.frozen_sweeps and is_learned:
            said.append(_shrinking(stage.trust))
    said += [*_estimates(model.finest), *themes.methods(model)]
    if model.has_codes:
        said += wording.methods(
            design_of(model), len(model.code_names()), model.sources.has_vectors
        )
    return together(said)


def references(cited_in: Message) -> list[str]:
    return [text for citation, text in _REFERENCES.items() if citation in cited_in]


def word_lists(history: History) -> list[tuple[Message, Sequence[str]]]:
    """Return the user's own lists that are too long for the paragraph."""
    options = history.stages[0].options
    return [
        (title, options[name])
        for name, title in _LISTS.items()
        if not isinstance(options.get(name, False), bool) and len(options[name]) > _MOST_LISTED
    ]


def reading(model: Model, stage: Stage, summary: Mapping[str, Any]) -> Iterator[Message]:
    options, steps = stage.options, model.steps
    if steps and (split := options.get("split", summary.get("split"))):
        yield say("Long texts were cut into passages of about {split} words.", split=split)
    if dropped := summary.get("dropped_duplicates"):
        yield say("We left out {dropped:,} copies of earlier texts.", dropped=dropped)
    if steps:
        yield from _answers(steps, summary)
        yield from _cutting(steps, stage)
    elif stage.kind == "fit":
        yield say("The documents were given as words or counts.")
    if own := options.get("stop_words"):
        words = listed(own, _MOST_LISTED)
        yield say("We removed the words of our own stop list: {words}.", words=words)
    if extra := options.get("extra_stop_words"):
        words = listed(extra, _MOST_LISTED)
        yield say("We removed these extra stop words: {words}.", words=words)
    if "min_df" in summary and "max_df" in summary:
        yield _pruned(summary["min_df"], summary["max_df"], stage.documents or summary["documents"])
    if most := options.get("max_features"):
        yield say("We kept at most {most:,} words, the most frequent.", most=most)
    if kept := options.get("keep_words"):
        yield say("We always kept these words: {words}.", words=listed(kept, _MOST_LISTED))
    if steps and stage.parameters.get("keywords"):
        yield say("Keywords were spared these limits.")
    if steps:
        yield from _replacing(steps, model.history)


def _answers(steps: TextSteps, summary: Mapping[str, Any]) -> Iterator[Message]:
    yield base_of(summary)
    own = [text for text in steps.no_answer if text != no_answer.OFF]
    if summary.get("no_answer") and no_answer.OFF not in steps.no_answer:
        yield say("A placeholder, such as N/A or [deleted], was taken for no answer.")
    if own:
        yield say("We took these for no answer: {texts}.", texts=listed(own, _MOST_LISTED))
    if steps.limits_copies and summary.get("duplicates", 0) >= MOST_COPIES:
        yield say(
            "Every copy of a text was counted, but at most {most} were sampled, unless the text "
            "was very short.",
            most=MOST_COPIES,
        )


def _pruned(least: int, most: int, n_documents: int) -> Message:
    limits = []
    if least > 1:
        limits.append(say("fewer than {least:,}", least=least))
    if most < n_documents:
        limits.append(say("more than {most:,}", most=most))
    if not limits:
        return say("No word was removed for being rare or common.")
    limit = joined(limits, say(" or "))
    return say("We removed words found in {limit} documents.", limit=limit)


def _cutting(steps: TextSteps, stage: Stage) -> Iterator[Message]:
    if steps.own_tokenizer:
        yield say("Texts were cut into words by our own tokenizer.")
    else:
        how = say("by ICU's rules")
        if steps.language == "zh":
            how = say("at their own spaces") if steps.is_segmented else say("with jieba")
        elif steps.language in steps.analysed:
            how = say(
                "in their dictionary forms with {analyser}", analyser=ANALYSERS[steps.language]
            )
        texts = f"{NAMES[steps.language]} texts" if steps.language in NAMES else "Texts"
        yield say(
            "{texts} were lower-cased and cut into words {how}, without markup, links, numbers "
            "or punctuation.",
            texts=texts,
            how=how,
        )
    if n_repeated := len(steps.repeated):
        yield say(
            "We left out {n_repeated:,} lines or sentences that many documents repeated.",
            n_repeated=n_repeated,
        )
    if pos := ", ".join(stage.options.get("pos", ())):
        yield say("We kept only these parts of speech, as jieba tags them: {pos}.", pos=pos)
        if steps.version > 3:
            yield say("A word also counted as a noun or an adjective if it was used as one.")
    if steps.lemmatize:
        yield say("Words were lemmatised with simplemma.")
    if steps.terms:
        terms = listed(steps.terms, _MOST_LISTED)
        yield say("We added these terms to the dictionary: {terms}.", terms=terms)
    if steps.pairs:
        yield say(
            "Neighbouring words that often stand together were joined into phrases, by their "
            "normalised mutual information (Bouma, 2009)."
        )
    if steps.negations:
        yield say("A negation was joined to the word after it.")
    if stage.kind == "unrecorded":
        n_words = len(steps.stop_words)
        yield say("We removed {n_words:,} listed stop words.", n_words=n_words)
    elif "stop_words" not in stage.options and steps.stop_words - {
        *stage.options.get("extra_stop_words", ())
    }:
        yield say("We removed the very common words on Ladle's stop list.")
    elif not stage.options.get("stop_words"):
        yield say("No standard stop list was used.")
    if (n := steps.min_length) > 1:
        but = say(", except listed Chinese words of one character")
        but = but if steps.wanted >= SINGLE_WORDS else NOTHING
        if steps.language in steps.analysed and "min_length" not in stage.options:
            but = say(", except those that the analyser found")
        yield say("Words shorter than {n} characters were removed{but}.", n=n, but=but)


def _replacing(steps: TextSteps, history: History) -> Iterator[Message]:
    told_elsewhere = {*history.replacements(), *map(phrase_of, steps.pairs)}
    pairs = [(word, to) for word, to in steps.replacements if word not in told_elsewhere]
    if synonyms := [(word, to) for word, to in pairs if to]:
        words = joined_words(synonyms)
        yield say("We counted {words}.", words=words)
    if dropped := [word for word, to in pairs if not to]:
        words = listed(dropped)
        yield say("These words were dropped: {words}.", words=words)


def size_of(documents: int, tokens: int, words: int) -> Message:
    return say(
        "{documents:,} documents, {tokens:,} tokens and a vocabulary of {words:,} words.",
        documents=documents,
        tokens=tokens,
        words=words,
    )


def _size(stage: Stage) -> Message:
    size = size_of(stage.documents, stage.tokens, stage.vocabulary)
    return say("The corpus had {size}", size=size)


def _fit(model: Model, stage: Stage, n_sweeps: int, was_stopped: bool) -> Iterator[Message]:
    given = stage.parameters
    n_topics, seed = given["n_components"], given["random_state"]
    yield say(
        "We fitted {lda} with {n_topics} topics by {gibbs} in Ladle {version}, with seed {seed}.",
        lda=LDA_CITED,
        n_topics=n_topics,
        gibbs=GIBBS_CITED,
        version=stage.version,
        seed=seed,
    )
    if stage.chose_topics:
        yield say("Their number followed from the size of the corpus.")
    if keywords := given["keywords"]:
        book, weight = (
            "; ".join(f"{n}: {', '.join(words)}" for n, words in keywords.items()),
            given["keyword_weight"],
        )
        times = say("{weight} times ", weight=decimal(weight))
        times = NOTHING if weight == 1 else times
        yield say(
            "Keywords steered {n_keywords} of the topics ({book}). In its topic, each keyword "
            "had a prior count equal to {times}its frequency in the corpus.",
            n_keywords=len(keywords),
            book=book,
            times=times,
        )
    yield from prior_methods.described(model.sources, model.steps.repeated if model.steps else ())
    yield _start(model.run.plan, n_topics, bool(keywords))
    yield _priors(given)
    if given["doc_topic_prior"] is None or given["topic_word_prior"] in (None, "per_word"):
        yield _shrinking(stage.trust)
    if was_stopped:
        yield say("The run was interrupted after {n_sweeps:,} sweeps.", n_sweeps=n_sweeps)
    elif not given["tol"]:
        yield say("The chain ran a fixed number of {n_sweeps:,} sweeps.", n_sweeps=n_sweeps)
    elif n_sweeps == given["max_iter"]:
        yield say("The chain ran {n_sweeps:,} sweeps, the most allowed.", n_sweeps=n_sweeps)
    else:
        yield say(
            "The chain ran {n_sweeps:,} sweeps over the corpus; burn-in ended when the log "
            "joint probability per token changed by less than {tol} per sweep.",
            n_sweeps=n_sweeps,
            tol=decimal(given["tol"]),
        )


def _shrinking(trust: float | None) -> Message:
    if trust is None:
        return say(
            "If the corpus was small, learned priors were shrunk towards alpha = 1/K and eta = "
            "0.1; that release didn't record how far."
        )
    shrunk = say(
        "As the corpus is small, learned priors were shrunk towards alpha = 1/K and eta = "
        "0.1, with a weight of {trust} on the learned values.",
        trust=decimal(trust, 2),
    )
    return shrunk if trust < 1 else NOTHING


def _start(plan: StartPlan, n_topics: int, has_keywords: bool) -> Message:
    if plan.kind == "earlier":
        return say("The chain started from the topics of an earlier model.")
    if plan.kind == "random":
        return (
            say("The other topics started at random.")
            if has_keywords
            else say("The chain started at random.")
        )
    if plan.kind in ("vectors", "words"):
        return prior_methods.start(plan)
    chains, joining = say("one short chain"), NOTHING
    if plan.n_starts > 1:
        chains, joining = (
            say("{n_starts} short chains", n_starts=plan.n_starts),
            _JOINING[plan.kind],
        )
    if plan.kind == "steered":
        return say(
            "The chain's start came from a search with {chains}{crossed}.",
            chains=chains,
            crossed=joining,
        )
    return say(
        "The chain's start came from a search: {chains} of {n_spare} topics, merged down to "
        "{n_topics} by the gain in the log joint{crossed}.",
        chains=chains,
        n_spare=2 * n_topics,
        n_topics=n_topics,
        crossed=joining,
    )


def _priors(given: Mapping[str, Any]) -> Message:
    names = {
        "doc_topic_prior": say("The document-topic prior, alpha,"),
        "topic_word_prior": say("The topic-word prior, eta,"),
    }
    said = []
    for key in filter(given.__contains__, names):
        name, value = names[key], given[key]
        is_alpha = key == "doc_topic_prior"
        each = say(" for each topic") if is_alpha else say(" for each word")
        if value is None or value == "per_word":
            each = each if is_alpha or value else NOTHING
            how = say("learned{each} by fixed-point iteration (Minka, 2000)", each=each)
        elif isinstance(value, int | float):
            how = say("fixed at {value}", value=decimal(value))
        else:
            how = say("fixed at a value given{each}", each=each)
        said.append(say("{name} was {how}.", name=name, how=how))
    return together(said)


def _imported(stage: Stage) -> Message:
    n_topics = stage.parameters["n_components"]
    return say(
        "The model is {lda} with {n_topics} topics. We imported its assignments and priors "
        "into Ladle {version} from a Gibbs state in the format of MALLET (McCallum, 2002), "
        "which doesn't record how the texts were prepared or how long it was sampled.",
        lda=LDA_CITED,
        n_topics=n_topics,
        version=stage.version,
    )


def _unrecorded(model: Model, summary: Mapping[str, Any], n_sweeps: int) -> Message:
    size = size_of(summary["documents"], summary["tokens"], summary["vocabulary"])
    n_topics = model.finest.n_topics - sum(done.n_gained for done in model.history.refinements)
    return say(
        "The corpus now has {size} The model is {lda} with {n_topics} topics, after "
        "{n_sweeps:,} sweeps of {gibbs} in an earlier release of Ladle. That kept no "
        "record of further options, added documents or an import, so check this against "
        "your own notes.",
        size=size,
        lda=LDA_CITED,
        n_topics=n_topics,
        n_sweeps=n_sweeps,
        gibbs=GIBBS_CITED,
    )


def _refined(done: Refinement) -> list[Message]:
    kept_apart = say("A merged topic is the sum of its parts, which the sampler kept apart.")
    said = together([say("We then refined the model."), *done.described()])
    return [said, kept_apart] if done.merged else [said]


def _added(before: Stage, stage: Stage) -> list[Message]:
    if "split" not in stage.options:  # on record only with added documents
        return []
    size = size_of(stage.documents, stage.tokens, stage.vocabulary)
    if before.kind == "unrecorded":
        return [say("We then added documents, which made {size}", size=size)]
    n_added, n_words = stage.documents - before.documents, stage.vocabulary - before.vocabulary
    cut = NOTHING
    if split := stage.options["split"]:
        cut = say(" (passages of about {split} words)", split=split)
    return [
        say(
            "We then added {n_added:,} documents{cut}, which brought {n_words:,} new words and "
            "made {size}",
            n_added=n_added,
            cut=cut,
            n_words=n_words,
            size=size,
        )
    ]


def _sampled_on(stage: Stage, n_sweeps: int, was_stopped: bool) -> Message:
    if stage.frozen_sweeps:
        return say(
            "Ladle {version} sampled these documents alone for {n_sweeps:,} sweeps, with the "
            "priors and the topics of all earlier tokens held fixed.",
            version=stage.version,
            n_sweeps=stage.frozen_sweeps,
        )
    how, changes = NOTHING, [(n, value) for n, value in stage.parameters.items() if n in _SETTINGS]
    if changes:
        settings = listed(
            [say("{name} set to {value}", name=_SETTINGS[n], value=v) for n, v in changes]
        )
        how = say(", with {settings}", settings=settings)
    until = say(", until it was interrupted") if was_stopped else NOTHING
    went_on = say(
        "From its last state, Ladle {version} ran {n_sweeps:,} more sweeps{how}{until}.",
        version=stage.version,
        n_sweeps=n_sweeps,
        how=how,
        until=until,
    )
    return together([went_on, _priors(stage.parameters)])


def _prior(each: float | None, total: float) -> Message:
    value = decimal(total if each is None else each, 3)
    return say("summing to {value}", value=value) if each is None else say("{value}", value=value)


def _estimates(model: Model) -> Iterator[Message]:
    if model.run.sweep and (partitions := model.settings.partitions) != 1:
        yield say(
            "The last run sampled in {partitions} partitions of the documents and words (Yan "
            "et al., 2009).",
            partitions=partitions,
        )
    alpha = _prior(model.alpha.values[0] if model.alpha.is_symmetric else None, model.alpha.total)
    eta = _prior(model.eta.number, model.eta.total)
    states = say("come from the last state")
    if model.n_states > 1:
        states = say("average {n_states} states of the chain", n_states=model.n_states)
    yield say(
        "Estimates {states}, with alpha {alpha} and eta {eta}.", states=states, alpha=alpha, eta=eta
    )
    yield say("Coherence is the mean NPMI (Bouma, 2009) of each topic's ten top words.")
    yield source_of_reliability(model)
