"""Whether a fit is sound, doubtful or noise, and why. docs/benchmarks.md calibrates the limits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from ladle.core.tallies import Floats
from ladle.evaluate.reliability import LOW_BELOW, as_figure, reliability
from ladle.evaluate.topics import names
from ladle.evaluate.verdict_evidence import checks_of
from ladle.locales import NOTHING, Message, listed, say, together
from ladle.model import Checks, CodesFound, Model
from ladle.model.schedule import climbing_warning
from ladle.text.encoder import SHORT_TEXT

Grade = Literal["sound", "doubtful", "noise"]
GRADES: dict[Grade, Message] = {  # from the best to the worst
    "sound": say("The topics are sound."),
    "doubtful": say("The topics are doubtful."),
    "noise": say("The topics are noise."),
}
_CLEAR_EVIDENCE = 3.5  # standard errors; no fit of shuffled words reaches it
_SOME_EVIDENCE = 2.0  # below it, the topics are noise
_LEAST_TESTED = 300  # texts with two known words; with fewer, words can't condemn vectors
_LEAST_TOKENS = 2500
_LEAST_TOPIC_TOKENS = 120
_LEAST_TOPIC_DOCUMENTS = 2
_LEAST_MEAN_RELIABILITY = 0.55
_LEAST_KAPPA = 0.6  # where Landis and Koch's "substantial" agreement begins


@dataclass(frozen=True)
class Verdict:
    """`grade` is "sound", "doubtful" or "noise". `reasons` say why, and what would help."""

    grade: Grade
    reasons: list[str]

    def __str__(self) -> str:
        return " ".join([GRADES[self.grade], *self.reasons])


class Finding(NamedTuple):
    grade: Grade  # the best that the fit can be, given this
    said: Message
    needs_advice: bool = False


class Judgement(NamedTuple):
    """A verdict whose reasons can still be translated. The most serious reason comes first."""

    grade: Grade
    reasons: list[Message]

    @property
    def title(self) -> Message:
        return GRADES[self.grade]

    def described(self) -> Message:
        return together([self.title, *self.reasons])


def judged(model: Model, advice: Message | None = None) -> Judgement:
    """Judge a fit. Where its topics are noise, the other reasons are left out.

    `advice` replaces the usual one, for a caller whose user has other options than a plain fit's.
    """
    ranks = list(GRADES)
    findings = sorted(
        [*_findings(model), *_repeatability(model, reliability(model))],
        key=lambda finding: -ranks.index(finding.grade),
    )
    grade = findings[0].grade
    findings = [finding for finding in findings if grade != "noise" or finding.grade == "noise"]
    advised = next((finding for finding in findings if finding.needs_advice), None)
    advice = advice or _advice(model)
    reasons = [together([f.said, advice]) if f is advised else f.said for f in findings]
    return Judgement(grade, reasons)


def _findings(model: Model) -> Iterator[Finding]:
    run = model.run
    if not run.finished or climbing_warning(run, _n_tokens(model)):
        yield Finding("noise" if run.is_searching else "doubtful", state_of_run(model))
    if (checks := checks_of(model)) is None:
        said = say(
            "An earlier release saved this model without its documents, so it can't be checked "
            "against chance. Fit it again for a full verdict."
        )
        yield Finding("doubtful", said)
        return
    if checks.codes:
        yield _against_codes(checks.codes)
    # Codes that are found show that the topics are real, however few words the texts share.
    if model.n_topics > 1 and not _finds_its_codes(checks):
        yield _against_chance(model, checks)
        yield from _size(model, checks)
    yield from _flawed_topics(model, checks)
    yield from _dominance(model, checks)


def _n_tokens(model: Model) -> int:
    return round(float(model.frequencies().sum()))


def _finds_its_codes(checks: Checks) -> bool:
    return checks.codes is not None and checks.codes.kappa >= _LEAST_KAPPA


def _could_use_encoder(model: Model) -> bool:
    return model.steps is not None and not model.sources.has_vectors


def _advice(model: Model) -> Message:
    """Advise what would most likely give better topics, of all that this input allows."""
    checks = checks_of(model)
    if checks is not None and _could_use_encoder(model):
        if checks.one_language:
            return say("To join the languages by their meaning, add {option[encoder='auto']}.")
        if _n_tokens(model) < SHORT_TEXT * sum(checks.n_led):
            return say("The texts are short, so add their meaning with {option[encoder='auto']}.")
    if model.sources.codes:
        return say("Code more documents, or join codes that are hard to tell apart.")
    if model.n_topics > 2:
        return say("Try fewer topics, or steer them with keywords.")
    return say("Try steering the topics with keywords.")


def _against_codes(codes: CodesFound) -> Finding:
    said = say(
        "With their codes hidden, {accuracy:.0%} of the {n:,} coded documents get the topic of "
        "one of their own (kappa {kappa:.2f}).",
        accuracy=codes.accuracy,
        n=codes.n_documents,
        kappa=codes.kappa,
    )
    if codes.kappa >= _LEAST_KAPPA:
        return Finding("sound", said)
    too_few = say("That is too few to take these topics for the codes.")
    return Finding("doubtful", together([said, too_few]), needs_advice=True)


def _against_chance(model: Model, checks: Checks) -> Finding:
    if checks.n_tested is None:
        said = say(
            "An earlier release checked only whether the words occur together, and not the topics "
            "themselves. Fit the model again for a full verdict."
        )
        return Finding("sound" if checks.evidence else "noise", said)
    if checks.evidence >= _CLEAR_EVIDENCE:
        said = say(
            "In held-out documents, words of one subject meet clearly more often than by chance."
        )
        return Finding("sound", said)
    if model.sources.has_vectors and checks.n_tested < _LEAST_TESTED:
        said = say(
            "Too few words recur in these documents to check the topics against chance. Read each "
            "topic's documents before you rely on it."
        )
        return Finding("doubtful", said)
    counted_once = say(
        "Copies and fixed wording are {share:.0%} of the tokens, and were not counted.",
        share=checks.repeated_share,
    )
    counted_once = counted_once if checks.repeated_share >= 0.01 else NOTHING
    if checks.evidence >= _SOME_EVIDENCE:
        said = say("In held-out documents, a topic's words meet only a little more than by chance.")
        return Finding("doubtful", together([said, counted_once]), needs_advice=True)
    said = say("In held-out documents, a topic's words meet no more often than by chance.")
    right_texts = say("Check that the right texts were read.") if model.steps else NOTHING
    return Finding("noise", together([said, counted_once, right_texts]), needs_advice=True)


def _size(model: Model, checks: Checks) -> Iterator[Finding]:
    n_topics, n_tokens, n_documents = model.n_topics, _n_tokens(model), sum(checks.n_led)
    needed = max(_LEAST_TOKENS, _LEAST_TOPIC_TOKENS * n_topics)
    if n_tokens < needed and not model.sources.has_vectors:
        said = say(
            "There are too few words: {n_tokens:,} tokens for {n_topics:,} topics.",
            n_tokens=n_tokens,
            n_topics=n_topics,
        )
        yield Finding("doubtful", said, needs_advice=True)
    elif n_documents < _LEAST_TOPIC_DOCUMENTS * n_topics:
        said = say(
            "With {n_documents:,} documents for {n_topics:,} topics, a topic may be just one "
            "document.",
            n_documents=n_documents,
            n_topics=n_topics,
        )
        cure = say("Use fewer topics.")
        if model.steps and n_tokens >= SHORT_TEXT * n_documents:
            cure = say(
                "Cut long documents into passages with {option[split=200]}, or use fewer topics."
            )
        yield Finding("doubtful", together([said, cure]))


def _called(model: Model, topics: Sequence[int]) -> Message:
    called = names(model)
    return listed([f"{topic} ({called[topic]})" for topic in topics], 20)


def _flawed_topics(model: Model, checks: Checks) -> Iterator[Finding]:
    """Name the topics that are no subject of their own. Half of them make a fit doubtful."""
    n_codes = len(model.sources.codes)  # their topics come first, and kappa speaks for them
    repeated, one_language, indistinct = (
        [topic for topic in topics if topic >= n_codes]
        for topics in (checks.repeated, checks.one_language, checks.indistinct)
    )
    grade: Grade = "sound"
    if 2 * len({*repeated, *one_language, *indistinct}) >= model.n_topics:
        grade = "doubtful"
    if repeated:
        said = say(
            "These topics are mostly copies or fixed wording: {topics}.",
            topics=_called(model, repeated),
        )
        cure = say(
            "If such a text is no answer, name it with {option[no_answer]}. If the wording is a "
            "footer or a template, use {option[drop_repeated=True]}."
        )
        yield Finding(grade, together([said, cure if model.steps else NOTHING]))
    if one_language and model.languages:
        said = say(
            "These topics occur in one language alone: {topics}.",
            topics=_called(model, one_language),
        )
        yield Finding(grade, said)
    elif one_language:
        said = say(
            "These topics hold documents of one language, so they follow language and not subject "
            "alone: {topics}. Fit each language by itself.",
            topics=_called(model, one_language),
        )
        yield Finding(grade, said, needs_advice=_could_use_encoder(model))
    if indistinct:
        said = say(
            "In held-out documents, each of these topics can't be told from another: {topics}.",
            topics=_called(model, indistinct),
        )
        cure = say("Use fewer topics.") if n_codes else say("Use fewer topics, or merge them.")
        yield Finding(grade, together([said, cure]))


def _dominance(model: Model, checks: Checks) -> Iterator[Finding]:
    topic = int(np.argmax(checks.n_led))
    share, name = checks.n_led[topic] / sum(checks.n_led), names(model)[topic]
    # One of people's codes may well apply to most of the documents.
    if share <= max(0.5, min(0.75, 1.5 / model.n_topics)) or topic < len(model.sources.codes):
        return
    said = say(
        "Topic {topic} ({name}) is the top topic of {share:.0%} of the documents, so it "
        "says little about any of them. Try more topics, keywords, or its words as stop "
        "words.",
        topic=topic,
        name=name,
        share=share,
    )
    # Among two or three topics, one may well be the largest by far.
    yield Finding("doubtful" if share > min(0.9, 2 / model.n_topics) else "sound", said)


def _repeatability(model: Model, found: Floats) -> Iterator[Finding]:
    if np.isnan(found).all():
        if len(model.sources.codes) < model.n_topics:  # else no topic was left to the seed
            said = say(
                "There was no search from several starts, so it is unknown whether the topics "
                "would come back under another seed. To find out, fit again with another seed, "
                "and compare the two."
            )
            yield Finding("sound", said)
        return
    if found.mean() < _LEAST_MEAN_RELIABILITY:
        said = say(
            "The topics depend much on the seed: their mean reliability is {mean:.2f}.",
            mean=float(as_figure(found.mean())),
        )
        yield Finding("doubtful", said, needs_advice=True)
    if low := np.flatnonzero(found < LOW_BELOW).tolist():
        said = say(
            "These topics may not come back under another seed: {topics}. Build no claim on "
            "them alone.",
            topics=_called(model, low),
        )
        yield Finding("sound", said)
    elif found.mean() >= _LEAST_MEAN_RELIABILITY:
        said = say("Every topic is likely to come back under another seed.")
        yield Finding("sound", said)


def state_of_run(model: Model) -> Message:
    run = model.run
    if run.is_searching:
        return say(
            "Training was interrupted in the search, so these topics are random. Finish it "
            "with {option[resume()]}."
        )
    if not run.finished:
        return say(
            "Training was interrupted after {sweep:,} sweeps. Finish it with {option[resume()]}.",
            sweep=run.sweep,
        )
    if model.history.refinements:
        since = run.sweep - run.trace[0][0]
        return say("The model was refined, and has run {since:,} sweeps since.", since=since)
    if not run.sweep:
        return say("The model was imported, and has not been sampled since.")
    if run.converged:
        has_fallen = run.trace[-1][1] < max(value for _, value in run.trace[:5])
        levelled = say(
            "The fit levelled off after {averaging_from:,} sweeps.",
            averaging_from=run.averaging_from,
        )
        spreading = say("The line falls at first, as the chain spreads out from its sharp start.")
        return together([levelled, spreading] if has_fallen else [levelled])
    if climbing_warning(run, _n_tokens(model)):
        return say(
            "The fit was still improving quickly after {sweep:,} sweeps, so its topics are "
            "rough. Run more sweeps.",
            sweep=run.sweep,
        )
    if not run.may_stop_early:
        return say(
            "Training ran {sweep:,} sweeps, as asked. If the line is nearly flat, more would "
            "change little.",
            sweep=run.sweep,
        )
    return say(
        "Training ran {sweep:,} sweeps without meeting the stopping rule. If the line is "
        "nearly flat, more would change little.",
        sweep=run.sweep,
    )
