"""Names of topics and themes belong to the project, and follow their topics into every version.

A name is placed in a model by the first of these: it was typed there; the model was refined from
one that has it; a free topic has 7 of the name's 10 top words. Names in the model's own file, such
as those of keywords, become the project's too.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ladle.app import tasks
from ladle.app.choices import Choices, Name
from ladle.app.projects import Project, Version
from ladle.core.tree import Group
from ladle.evaluate import matching
from ladle.evaluate.topics import top_words
from ladle.model import Model
from ladle.model.history import Refinement
from ladle.model.outline import Label
from ladle.operations import files
from ladle.outline import themes
from ladle.report.contents import key_of
from ladle.report.themes import has_picture
from ladle.storage.atomic import WriteError

_N_WORDS = 20  # that a name keeps, since a later fit may lack some
_FEWEST_WORDS = 5  # of those, that a model must know for the name to be sought in it


def place_of(version: Version, model: Model) -> str:
    return _place(version.name, model.cached(key_of))


def _place(version: str, key: str) -> str:
    return f"{version} {key}"


def names_in(model: Model) -> dict[Group, str]:
    """Return the typed names that a model has."""
    typed = {label.topics: label.name for label in model.outline.labels if label.source == "typed"}
    return typed | {(topic,): name for topic, name in model.names.items()}


def as_stored(model: Model) -> dict[str, str]:
    return {",".join(map(str, group)): name for group, name in names_in(model).items()}


def _branches(model: Model) -> list[Group]:
    tree = themes.with_tree(model).outline.tree if has_picture(model) else None
    return list(tree.branches()) if tree else []


class Naming:
    """The project's names in one model. Making it places those that are new to the model."""

    def __init__(self, choices: Choices, version: Version, model: Model) -> None:
        self._choices, self._model, self._place = choices, model, place_of(version, model)
        task, refinements = version.task, model.history.refinements
        self._change = task if isinstance(task, tasks.Change) else None
        is_refined = self._change and self._change.changes and refinements
        self._edits = refinements[-1] if is_refined else Refinement({}, (), (), (), (), ())
        self._follow_refinement()
        self._follow_words()
        self._take_stored()
        changes = choices.changes.get(version.name)
        if changes is not None and changes.key == model.cached(key_of):
            for topic, text in changes.names.items():
                self.rename((model.topic(topic),), text)
            changes.names = {}

    def placed(self) -> dict[Group, Name]:
        names = self._choices.names.values()
        found = {tuple(n.places[self._place]): n for n in names if self._place in n.places}
        return {group: name for group, name in found.items() if self.can_name(group)}

    def can_name(self, group: Group) -> bool:
        if len(group) == 1:
            return 0 <= group[0] < self._model.n_topics
        return group in self._model.cached(_branches)

    def rename(self, group: Group, text: str) -> None:
        """Change a name everywhere; but that of a merged or split topic only from here on."""
        edits, name = self._edits, self.placed().get(group)
        is_new = any(group == (edits.number_of(topic),) for topic in edits.labels)
        parent = self._change and _place(self._change.parent, self._change.changes.key)
        if name is None or (is_new and parent in name.places):
            self._add(group, text)
        else:
            name.text = text

    def _add(self, group: Group, text: str) -> None:
        if replaced := self.placed().get(group):
            del replaced.places[self._place]
        counts = self._model.counts[list(group)].sum(axis=0)
        words = self._model.vocabulary[np.argsort(-counts, kind="stable")[:_N_WORDS]]
        number = max(self._choices.names, default=0) + 1
        self._choices.names[number] = Name(text, list(map(str, words)), {self._place: list(group)})

    def _unplaced(self) -> Iterator[Name]:
        return (n for n in self._choices.names.values() if n.text and self._place not in n.places)

    def _follow_refinement(self) -> None:
        if self._change is None:
            return
        parent, edits = _place(self._change.parent, self._change.changes.key), self._edits
        merged_away = {topic for group in edits.merged for topic in group[1:]}
        names = [name for name in self._unplaced() if parent in name.places]
        for name in sorted(names, key=lambda name: name.places[parent]):
            topics = name.places[parent]
            if len(topics) > 1:
                topics = [topic for topic in topics if topic not in merged_away]
                halves = [half for topic, half in edits.split if topic in topics]
                group = tuple(sorted([*map(edits.number_of, topics), *halves]))
            else:
                group = (edits.number_of(topics[0]),)
            is_same_kind = (len(group) > 1) == (len(name.places[parent]) > 1)
            if is_same_kind and self.can_name(group) and group not in self.placed():
                name.places[self._place] = list(group)

    def _follow_words(self) -> None:
        model, unplaced = self._model, list(self._unplaced())[::-1]  # the latest wins a tie
        for are_themes in False, True:
            sought = [
                (name, words)
                for name in unplaced
                if any(len(group) > 1 for group in name.places.values()) == are_themes
                and len(words := self._known(name.words)) >= _FEWEST_WORDS
            ]
            if not sought:
                continue
            groups = (
                model.cached(_branches) if are_themes else [(k,) for k in range(model.n_topics)]
            )
            placed = self.placed()
            if not (free := [group for group in groups if group not in placed]):
                continue
            if are_themes:
                theirs = [themes.top_words_of(model, group) for group in free]
            else:
                theirs = top_words(model, matching.N_WORDS)[[k for (k,) in free]].tolist()
            overlap = matching.overlaps([words for _, words in sought], theirs)
            found = matching.matched(overlap, overlap * (overlap >= matching.RECURS_FROM))
            for number in np.flatnonzero(found.recurs):
                sought[number][0].places[self._place] = list(free[found.match[number]])

    def _known(self, words: list[str]) -> list[int]:
        ids = self._model.cached(_word_ids)
        return [ids[word] for word in words if word in ids][: matching.N_WORDS]

    def _take_stored(self) -> None:
        """Take the names that the file has gained or lost, as when a command renamed a topic."""
        now, before = as_stored(self._model), self._choices.stored_names.get(self._place)
        self._choices.stored_names[self._place] = now
        if before is None:
            inherited = self._change.inherited if self._change else []
            for group, text in names_in(self._model).items():
                name = self.placed().get(group)
                if not (name and (name.text == text or text in inherited)):
                    self._add(group, text)
            return
        gone = {
            name.text: name
            for name in self._choices.names.values()
            if (own := ",".join(map(str, name.places.get(self._place, ())))) not in now
            and before.get(own) == name.text
        }
        for (own, text), group in zip(now.items(), names_in(self._model), strict=True):
            if len(group) > 1 and text in gone:  # a topic has moved into the theme or out of it
                gone.pop(text).places[self._place] = list(group)
            elif before.get(own) != text:
                self.rename(group, text)
        for name in gone.values():
            name.text = ""


def _word_ids(model: Model) -> dict[str, int]:
    return {str(word): number for number, word in enumerate(model.vocabulary)}


def with_names(model: Model, names: dict[Group, str], level: int | None) -> Model:
    """Return the model with just these typed names, and with this many themes at first."""
    if names == names_in(model) and level in (None, model.outline.n_themes):
        return model
    model = files.with_names(model, {k: names.get((k,), "") for k in range(model.n_topics)})
    labels = [Label(group, "typed", name) for group, name in names.items() if len(group) > 1]
    if not has_picture(model) or not (labels or level or model.outline.is_kept):
        return model
    outline = themes.with_tree(model).outline
    suggested = tuple(label for label in outline.labels if label.source != "typed")
    outline = replace(outline, labels=(*suggested, *labels), is_kept=True)
    return model.with_outline(replace(outline, n_themes=level or outline.n_themes))


def typed_in(
    project: Project, version: Version, model: Model
) -> tuple[dict[Group, str], int | None]:
    """Return the project's names in a version's model, and the level of its themes if chosen."""
    with suppress(WriteError), project.choosing() as choices:  # a full disk must not hide them
        placed = Naming(choices, version, model).placed()
    names = {group: name.text for group, name in placed.items() if name.text}
    level = choices.levels.get(place_of(version, model))
    return names, level if level and 0 < level <= model.n_topics else None
