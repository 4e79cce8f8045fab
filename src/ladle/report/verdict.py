"""Whether a fit is sound, doubtful or noise, and why. docs/benchmarks.md calibrates the limits."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from ladle.evaluate.checks import checks_of
from ladle.evaluate.recurrence import LOW_BELOW, reliability
from ladle.evaluate.topics import names
from ladle.model import Checks, Floats, Model
from ladle.report import prose
from ladle.report.language import Said, listed
from ladle.training.schedule import climbing_warning

Grade = Literal["sound", "doubtful", "noise"]
GRADES: dict[Grade, Said] = {  # from the best to the worst
    "sound": Said("The topics are sound.", "这些主题是可靠的。"),
    "doubtful": Said("The topics are doubtful.", "这些主题存疑。"),
    "noise": Said("The topics are noise.", "这些主题只是噪声。"),
}
_CHANCE = 6.0  # of `Checks.cooccurrence`; shuffled corpora stay under it
_LEAST_TOKENS, _LEAST_TOPIC_TOKENS, _LEAST_TOPIC_DOCUMENTS = 2500, 120, 2
_LEAST_MEAN_RELIABILITY = 0.55
_MORE_TEXT = Said(
    "Use more or longer documents, fewer topics, or keywords.",
    "请使用更多或更长的文档，减少主题数，或给出关键词。",
)


@dataclass(frozen=True)
class Verdict:
    """`grade` is "sound", "doubtful" or "noise". `reasons` say why, and what would help."""

    grade: Grade
    reasons: list[str]

    def __str__(self) -> str:
        return " ".join([GRADES[self.grade].en, *self.reasons])


class Finding(NamedTuple):
    grade: Grade  # the best that the fit can be, given this
    said: Said


def verdict(model: Model, measured: Floats | None = None) -> Verdict:
    """`measured` is each topic's reliability from whole refits, if there were any."""
    grade, reasons = in_both_languages(model, reliability(model) if measured is None else measured)
    return Verdict(grade, [reason.en for reason in reasons])


def in_both_languages(model: Model, reliabilities: Floats) -> tuple[Grade, list[Said]]:
    """The gravest reason comes first. Where the topics are noise, nothing else matters."""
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
        yield Finding(
            "noise" if run.starts_due else "doubtful", prose.state_of_run(model, n_tokens)
        )
    if (checks := checks_of(model)) is None:
        said = Said(
            "An earlier release saved this model without its documents, so it can't be checked "
            "against chance. Fit it again for a full verdict.",
            "此模型由早期版本保存且不含文档，无法与随机情形比较。如需完整的判断，请重新拟合。",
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
            Said(
                "The words occur together clearly more than they would by chance.",
                "词的共现明显多于随机情形。",
            ),
        )
    return Finding(
        "noise",
        Said(
            "The words occur together no more than if they were shuffled across the documents, "
            "so there are no topics to find. Use more or longer documents, and check that the "
            "right column was read.",
            "词的共现并不比把词在文档间随机打乱后更多，因此找不出主题。"
            "请使用更多或更长的文档，并检查读入的列是否正确。",
        ),
    )


def _size(model: Model, n_tokens: int, n_documents: int) -> Iterator[Finding]:
    n_topics = model.n_topics
    if n_tokens < max(_LEAST_TOKENS, _LEAST_TOPIC_TOKENS * n_topics):
        said = Said(
            f"There are too few words: {n_tokens:,} tokens for {n_topics:,} topics. "
            f"{_MORE_TEXT.en}",
            f"词太少：{n_topics:,} 个主题只有 {n_tokens:,} 个词次。{_MORE_TEXT.zh}",
        )
        yield Finding("doubtful", said)
    elif n_documents < _LEAST_TOPIC_DOCUMENTS * n_topics:
        said = Said(
            f"With {n_documents:,} documents for {n_topics:,} topics, a topic may be just one "
            "document. Cut long documents into passages with --split, or use fewer topics.",
            f"{n_topics:,} 个主题只有 {n_documents:,} 篇文档，一个主题可能只代表一篇文档。"
            "请用 --split 把长文档切分为段落，或减少主题数。",
        )
        yield Finding("doubtful", said)


def _dominance(model: Model, checks: Checks) -> Iterator[Finding]:
    topic = int(np.argmax(checks.n_led))
    share, name = checks.n_led[topic] / sum(checks.n_led), names(model)[topic]
    if share <= max(0.5, min(0.75, 1.5 / model.n_topics)):
        return
    said = Said(
        f"Topic {topic} ({name}) is the top topic of {share:.0%} of the documents, so it says "
        "little about any of them. Try more topics, keywords, or its words as stop words.",
        f"主题 {topic}（{name}）是 {share:.0%} 的文档的首要主题，因此区分不了这些文档。"
        "可增加主题数、给出关键词，或把它的词设为停用词。",
    )
    # Among two or three topics, one may well be the largest by far.
    yield Finding("doubtful" if share > min(0.9, 2 / model.n_topics) else "sound", said)


def _repeatability(model: Model, found: Floats) -> Iterator[Finding]:
    called = names(model)
    if np.isnan(found).all():
        said = Said(
            "There was no search from several starts, so it is unknown whether the topics would "
            "come back under another seed. To find out, run ladle evaluate --seeds 3.",
            "未从多个起点搜索，因此无法知道换一个随机种子后主题能否再现。"
            "可运行 ladle evaluate --seeds 3 检验。",
        )
        yield Finding("sound", said)
        return
    if found.mean() < _LEAST_MEAN_RELIABILITY:
        said = Said(
            f"The topics depend much on the seed: their mean reliability is {found.mean():.2f}. "
            f"{_MORE_TEXT.en}",
            f"主题在很大程度上取决于随机种子：平均可靠度为 {found.mean():.2f}。{_MORE_TEXT.zh}",
        )
        yield Finding("doubtful", said)
    if low := [f"{k} ({called[k]})" for k in np.flatnonzero(found < LOW_BELOW)]:
        topics = listed(low, 20)
        said = Said(
            f"These topics may not come back under another seed: {topics.en}. "
            "Build no claim on them alone.",
            f"换一个随机种子后，以下主题可能不再出现：{topics.zh}。请勿单凭它们下结论。",
        )
        yield Finding("sound", said)
    elif found.mean() >= _LEAST_MEAN_RELIABILITY:
        said = Said(
            "Every topic is likely to come back under another seed.",
            "换一个随机种子后，各主题都很可能再现。",
        )
        yield Finding("sound", said)
