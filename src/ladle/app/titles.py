"""What versions are called, so that the user can tell them apart."""

from collections.abc import Iterator
from contextlib import suppress

from msgspec import structs

from ladle.app.choices import Choices
from ladle.app.labels import LABELS
from ladle.app.projects import ITSELF, Project, number_of
from ladle.app.tasks import Change, Fit
from ladle.errors import LadleError
from ladle.locales import Message, joined, listed, say, verbatim

# The options that the app's choices stand for, where their names differ.
_OPTIONS = {
    "struck": "extra_stop_words",
    "terms": "phrases",
    "kept": "keep_words",
    "reads_placeholders": "no_answer",
    "seed": "random_state",
}
_MOST_LISTED = 3


def version_title(name: str) -> Message:
    if number := number_of(name):
        return say("Version {number}", number=number)
    return say("The original") if name == ITSELF else verbatim(name)


def version_labels(project: Project) -> dict[str, Message]:
    """Return each version's title, and how it differs from the one that it came after."""
    labels, earlier = {}, None
    for name, version in project.versions().items():
        parts = [version_title(name)]
        if title := version.title:
            parts.append(verbatim(title))
        with suppress(LadleError):  # a damaged record must not hide the other versions
            if isinstance(task := version.task, Fit):
                parts += _of_fit(task, earlier)
                earlier = task.choices
            elif isinstance(task, Change):
                parts += _of_change(task)
            if version.lacks_results:
                parts.append(say("not finished"))
        labels[name] = joined(parts, verbatim(" · "))
    return labels


def _of_fit(task: Fit, earlier: Choices | None) -> Iterator[Message]:
    is_given = isinstance(task.n_topics, int)
    yield say("{n} topics", n=task.n_topics) if is_given else say("topics and themes")
    changed = [
        _OPTIONS.get(name, name)
        for part in (("fitting", "reading", "words") if earlier else ())
        for name, value in structs.asdict(getattr(task.choices, part)).items()
        if value != getattr(getattr(earlier, part), name)
    ]
    if labels := [LABELS[name] for name in dict.fromkeys(changed) if name in LABELS]:
        yield say("changed: {choices}", choices=listed(labels, _MOST_LISTED))


def _of_change(task: Change) -> Iterator[Message]:
    yield say("changed from {version}", version=version_title(task.parent))
    changes = task.changes
    edits = [say("Merge {topics}", topics=" + ".join(map(str, group))) for group in changes.merge]
    edits += [say("Split {k}", k=topic) for topic in changes.split]
    edits += [say("Drop {word}", word=word) for word in changes.drop]
    if edits:
        yield listed(edits, _MOST_LISTED)
