"""Gives a finished fit its themes and names, and makes the user's changes to them."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from ladle.core.tree import MOST_TOPICS_IN_TREE, Group
from ladle.errors import LadleError, whole_number
from ladle.locales import say
from ladle.model import Model
from ladle.model.coarser import as_read
from ladle.model.outline import NO_OUTLINE, Label
from ladle.outline.excerpts import excerpts_of, has_texts
from ladle.outline.name_fit import NameChecker
from ladle.outline.phrases import Phrases
from ladle.outline.themes import themes_at, with_tree
from ladle.runtime.progress import activity
from ladle.text.cells import well_formed


@activity("Naming the topics")
def outlined(model: Model) -> Model:
    """Return a model whose run has ended with a tree and names for its present topics."""
    if model.n_topics > MOST_TOPICS_IN_TREE:
        return model
    model = with_tree(model if model.outline.is_kept else model.with_outline(NO_OUTLINE))
    return with_phrases(model) if has_texts(model) else model


def with_phrases(model: Model, only: Iterable[Group] | None = None) -> Model:
    """Name these themes anew, or else all topics and themes. No two get the same name."""
    outline = model.outline
    assert outline.tree
    shares, topics = model.shares(), outline.tree.cut(model.n_topics)
    if only is None:  # the largest topic chooses first, and then the default themes
        only = *sorted(topics, key=lambda own: -shares[own[0]]), *themes_at(model)
        only = *only, *outline.tree.branches()
    groups = dict.fromkeys(only)
    others = [
        each for each in outline.labels if each.source != "phrases" or each.topics not in groups
    ]
    taken = [*(label.name for label in others), *model.names.values()]
    found = Phrases(excerpts_of(model)).names(groups, taken)
    fits = NameChecker(model).fits(found)
    new = [Label(group, "phrases", name, fit=fits[group]) for group, name in found.items()]
    return model.with_outline(replace(outline, labels=(*others, *new)))


def _theme(themes: list[Group], number: Any) -> Group:
    return themes[whole_number(number, say("A theme's number"), 0, len(themes) - 1)]


def with_theme_names(model: Model, given: Mapping[int, str], n: Any = None) -> Model:
    """Name themes of a level, which becomes the default. A blank name gives the suggested one."""
    if not isinstance(given, Mapping) or not all(isinstance(name, str) for name in given.values()):
        raise LadleError('Give names as a dict from theme to text, such as {{1: "Staff"}}.')
    themes, model = themes_at(model, n), with_tree(model)
    labels = [Label(_theme(themes, k), "typed", well_formed(n.strip())) for k, n in given.items()]
    outline = replace(model.outline.with_labels(labels), n_themes=len(themes), is_kept=True)
    return as_read(model.with_outline(outline))


def with_moves(model: Model, moves: Mapping[int, int | None], n: Any = None) -> Model:
    """Move topics to other themes of a level, or to new ones. That level becomes the default."""
    if not isinstance(moves, Mapping):
        raise LadleError("Give moves as a dict from topic to theme, such as {{3: 1}}.")
    themes, model = themes_at(model, n), with_tree(model)
    targets = {
        model.topic(k): None if to is None else _theme(themes, to) for k, to in moves.items()
    }
    touched = {*targets, *(topic for theme in targets.values() for topic in theme or ())}
    if min(touched, default=model.n_topics) < len(model.sources.codes):
        raise LadleError("A code's topic is a theme of its own, so nothing moves in or out.")
    model = model.with_outline(replace(model.outline, n_themes=len(themes), is_kept=True))
    present = dict(zip(themes, themes, strict=True))  # each theme's members so far
    # Topics arrive in a theme before its own leave, so that it is never empty in between.
    for topic in sorted(targets, key=lambda k: any(k in (to or ()) for to in targets.values())):
        to = targets[topic]
        model = _moved(model, topic, present[to] if to else ())
        present = {
            theme: _regrouped(members, topic, theme == to) for theme, members in present.items()
        }
    outline = model.outline
    assert outline.tree
    unnamed = [group for group in outline.tree.branches() if not outline.label(group, ["phrases"])]
    if unnamed and has_texts(model) and any(each.source == "phrases" for each in outline.labels):
        model = with_phrases(model, unnamed)
    read_as = outline.read_as and (outline.n_themes if outline.n_themes < model.n_topics else None)
    return as_read(model.with_outline(replace(model.outline, read_as=read_as)))


def _regrouped(members: Group, topic: int, has_it: bool) -> Group:
    return tuple(sorted({*members, topic} if has_it else {*members} - {topic}))


def _moved(model: Model, topic: int, theme: Group) -> Model:
    """Move a topic into a theme, or with an empty one, out on its own."""
    outline, n = model.outline, model.outline.n_themes
    assert outline.tree
    own = next(group for group in outline.tree.cut(n) if topic in group)
    if theme == own or (not theme and len(own) == 1):
        return model
    n -= len(own) == 1
    tree = outline.tree.without(topic)
    last = max(theme or {*own} - {topic}, key=tree.order.index)
    # Just below the level it joins the whole theme, and just above it stands beside its old one.
    tree = tree.with_topic(topic, last, n + 0.5)
    n += not theme

    def new_members(label: Label) -> Group:
        if len(label.topics) == 1 and label.source != "typed":
            return label.topics  # it is a topic's
        members = label.topics
        if theme or {*members} <= {*own}:
            members = _regrouped(members, topic, has_it=bool(theme) and {*theme} <= {*members})
        is_stale = label.source == "phrases" and members != label.topics
        return () if is_stale or (len(members) == 1 and label.source != "typed") else members

    outline = outline.regrouped(tree, n, new_members)
    return model.with_outline(replace(outline, n_moves=outline.n_moves + 1))
