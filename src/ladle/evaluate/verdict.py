"""Whether a fit is sound, doubtful or noise, and why. docs/benchmarks.md calibrates the limits."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from ladle.core.tallies import Floats
from ladle.evaluate.checks import checks_of
from ladle.evaluate.recurrence import LOW_BELOW, as_figure, reliability
from ladle.evaluate.topics import names
from ladle.locales import Sentence, listed, say, together
from ladle.model import Checks, Model
from ladle.model.schedule import climbing_warning

Grade = Literal["sound", "doubtful", "noise"]
GRADES: dict[Grade, Sentence] = {  # from the best to the worst
    "sound": say("The topics are sound."),
    "doubtful": say("The topics are doubtful."),
    "noise": say("The topics are noise."),
}
_CHANCE = 6.0  # of `Checks.cooccurrence`; shuffled corpora stay under it
_LEAST_TOKENS, _LEAST_TOPIC_TOKENS, _LEAST_TOPIC_DOCUMENTS = 2500, 120, 2
_LEAST_MEAN_RELIABILITY = 0.55
_MORE_TEXT = say("Use more or longer documents, fewer topics, or keywords.")


@dataclass(frozen=True)
class Verdict:
    """`grade` is "sound", "doubtful" or "noise". `reasons` say why, and what would help."""

    grade: Grade
    reasons: list[str]

    def __str__(self) -> str:
        return " ".join([GRADES[self.grade].en, *self.reasons])


class Finding(NamedTuple):
    grade: Grade  # the best that the fit can be, given this
    said: Sentence


def verdict(model: Model, measured: Floats | None = None) -> Verdict:
    """`measured` is each topic's reliability from whole refits, if there were any."""
    grade, reasons = judged(model, reliability(model) if measured is None else measured)
    return Verdict(grade, [reason.en for reason in reasons])


def judged(model: Model, reliabilities: Floats) -> tuple[Grade, list[Sentence]]:
    """The most serious reason comes first. Where the topics are noise, nothing else matters."""
    ranks = list(GRADES)
    findings = sorted(
        [*_findings(model), *_repeatability(model, reliabilities)],
        key=lambda finding: -ranks.index(finding.grade),
    )
    grade = findings[0].grade
    return grade, [f.said for f in findings if grade != "noise" or f.grade == "noise"]


def _findings(model: Model) -> Iterator[Finding]:
    run, n_tokens = model.run, round(model.frequencies().sum())
    if not run.finished or climbing_warning(run, n_tokens):
        yield Finding("noise" if run.starts_due else "doubtful", state_of_run(model, n_tokens))
    if (checks := checks_of(model)) is None:
        said = say(
            "An earlier release saved this model without its documents, so it can't be checked "
            "against chance. Fit it again for a full verdict."
        )
        yield Finding("doubtful", said)
    else:
        yield _against_chance(checks)
        yield from _size(model, n_tokens, sum(checks.n_led))
        yield from _dominance(model, checks)


def _against_chance(checks: Checks) -> Finding:
    if checks.cooccurrence >= _CHANCE:
        return Finding(
            "sound",
            say("The words occur together clearly more than they would by chance."),
        )
    return Finding(
        "noise",
        say(
            "The words occur together no more than if they were shuffled across the documents, "
            "so there are no topics to find. Use more or longer documents, and check that the "
            "right column was read."
        ),
    )


def _size(model: Model, n_tokens: int, n_documents: int) -> Iterator[Finding]:
    n_topics = model.n_topics
    if n_tokens < max(_LEAST_TOKENS, _LEAST_TOPIC_TOKENS * n_topics):
        said = say(
            "There are too few words: {n_tokens:,} tokens for {n_topics:,} topics. {more_text}",
            n_tokens=n_tokens,
            n_topics=n_topics,
            more_text=_MORE_TEXT,
        )
        yield Finding("doubtful", said)
    elif n_documents < _LEAST_TOPIC_DOCUMENTS * n_topics:
        said = say(
            "With {n_documents:,} documents for {n_topics:,} topics, a topic may be just one "
            "document. Cut long documents into passages with --split, or use fewer topics.",
            n_documents=n_documents,
            n_topics=n_topics,
        )
        yield Finding("doubtful", said)


def _dominance(model: Model, checks: Checks) -> Iterator[Finding]:
    topic = int(np.argmax(checks.n_led))
    share, name = checks.n_led[topic] / sum(checks.n_led), names(model)[topic]
    if share <= max(0.5, min(0.75, 1.5 / model.n_topics)):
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
    called = names(model)
    if np.isnan(found).all():
        said = say(
            "There was no search from several starts, so it is unknown whether the topics "
            "would come back under another seed. To find out, run ladle evaluate --seeds 3."
        )
        yield Finding("sound", said)
        return
    if found.mean() < _LEAST_MEAN_RELIABILITY:
        said = say(
            "The topics depend much on the seed: their mean reliability is {mean:.2f}. {more_text}",
            mean=float(as_figure(found.mean())),
            more_text=_MORE_TEXT,
        )
        yield Finding("doubtful", said)
    if low := [f"{k} ({called[k]})" for k in np.flatnonzero(found < LOW_BELOW)]:
        topics = listed(low, 20)
        said = say(
            "These topics may not come back under another seed: {topics}. Build no claim on "
            "them alone.",
            topics=topics,
        )
        yield Finding("sound", said)
    elif found.mean() >= _LEAST_MEAN_RELIABILITY:
        said = say("Every topic is likely to come back under another seed.")
        yield Finding("sound", said)


def state_of_run(model: Model, n_tokens: int) -> Sentence:
    run = model.run
    if run.starts_due:
        return say(
            "Training was interrupted in the search, so these topics are random. Finish it "
            "with: ladle resume"
        )
    if not run.finished:
        return say(
            "Training was interrupted after {sweep:,} sweeps. Finish it with: ladle resume",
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
    if climbing_warning(run, n_tokens):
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
