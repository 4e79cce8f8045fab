"""The commands that repeat a model's fit, from its record, and those of its comparisons."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from ladle.core.document_prior import Sources
from ladle.counting.counts import design_of
from ladle.locales import Message, listed, option, say, together
from ladle.locales.spelling import quoted
from ladle.model import Model, Run
from ladle.model.history import History, Refinement, Stage
from ladle.options import options_of
from ladle.options.fitting import DEFAULTS, OPTIONS
from ladle.options.reading import ReadOptions
from ladle.text.encoder import AUTO

_STAND_INS = {
    "INPUT": say("a file of the same documents"),
    "MORE": say("a file of the added documents"),
    "KEYWORDS": say("a file of the keywords above"),
    "VECTORS": say("an .npy file of those documents' vectors"),
    "CODED": say("this model's own file, which holds the codes and the sample"),
    "EARLIER": say("the model that it started from"),
}


class Repeat(NamedTuple):
    lines: list[str]
    note: Message


class _BeyondCommandsError(Exception):
    """Its argument is a `Message` of the reason."""


def repeating(model: Model, history: History) -> Repeat:
    sources = model.sources
    try:
        commands = list(_commands(history, model.run, sources))
    except _BeyondCommandsError as error:
        (why,) = error.args
        return Repeat(
            [],
            say("No command repeats this fit, since {why}.", why=why),
        )
    if model.coding and model.coding.is_edited:
        commands.append(["ladle", "codes", f"{last_folder(history)}/model.ladle", "CODED"])
    elif sources.codes and model.has_codes and design_of(model).n_claimed:
        commands[0].insert(-2, "--at-random")
    versions = list(dict.fromkeys(stage.version for stage in history.stages))
    typed = {word for command in commands for word in command}
    promise = say(
        "Run from the same folder with Ladle {version}, this gives the same numbers on any "
        "number of threads.",
        version=versions[0],
    )
    if len(versions) > 1:
        promise = say(
            "Several releases of Ladle made this model ({versions}), and a seed holds only within "
            "one. So this gives similar topics, but not the same numbers.",
            versions=listed(versions),
        )
    notes = [
        promise,
        *(
            say("For {word}, give {what}.", word=word, what=what)
            for word, what in _STAND_INS.items()
            if word in typed
        ),
    ]
    if model.finer:
        notes.append(
            say("To read it as these themes, add {flag}.", flag=f"--themes {model.n_topics}")
        )
    if model.finest.outline.n_moves:
        notes.append(say("It does not repeat the moves of topics between themes."))
    if sources.encoder:
        notes.append(
            say(
                "On another processor the encoder's last digits can differ; for the same numbers "
                "there, give {option[vectors]} this model's file in place of {option[encoder]}."
            )
        )
    return Repeat([" ".join(map(quoted, command)) for command in commands], together(notes))


def effects(
    model: Model,
    by: str,
    controls: Iterable[str],
    cluster: str | None,
    reference: str | None,
    n_seeds: int,
) -> str:
    flags = [("--controls", control) for control in controls]
    return _comparing(
        model,
        "effects",
        by,
        cluster,
        [*flags, ("--reference", reference), ("--seeds", n_seeds or None)],
    )


def prevalence(model: Model, by: str, period: str | None, cluster: str | None) -> str:
    return _comparing(model, "prevalence", by, cluster, [("--period", period)])


def words(
    model: Model, by: str, period: str | None, periods: int | None, cluster: str | None
) -> str:
    return _comparing(model, "words", by, cluster, [("--period", period), ("--periods", periods)])


def _comparing(
    model: Model, name: str, by: str, cluster: str | None, more: Iterable[tuple[str, Any]]
) -> str:
    flags = [("--by", by), *more, ("--cluster-by", cluster or "none")]
    flags.append(("--themes", model.n_topics if model.finer else None))
    words = [word for flag, value in flags if value is not None for word in _flag(flag, value)]
    return " ".join(map(quoted, ["ladle", name, "model.ladle", *words]))


def _require(holds: object, reason: Message) -> None:
    if not holds:
        raise _BeyondCommandsError(reason)


def _folder(stage: int) -> str:
    return f"again-{stage}" if stage > 1 else "again"


def last_folder(history: History) -> str:
    """Name the folder where the commands that repeat a fit leave its model."""
    stages = enumerate(history.stages, 1)
    return _folder(max((n for n, stage in stages if stage.kind == "refine"), default=1))


def _commands(history: History, run: Run, sources: Sources) -> Iterator[list[str]]:
    first, *later = history.stages
    _require(first.kind != "unrecorded", say("an earlier release made it"))
    _require(
        run.finished and not any(stage.follows_interruption for stage in later),
        say("a run was interrupted and not finished"),
    )
    _require(
        first.source
        and not first.options.get("tokenizer")
        and first.parameters.get("topic_word_prior") != "vector"
        and not any(stage.parameters for stage in later)
        and (sources.label_columns or not sources.codes)
        and sources.names_its_covariates,
        say("it took words, code or settings that only Python can give"),
    )
    folder, refinements = _folder(1), iter(history.refinements)
    yield [
        "ladle",
        *_first(first, run.plan.kind == "earlier"),
        *_side_input(first, sources),
        "-o",
        folder,
    ]
    ends = [*(stage.first_sweep for stage in later[1:]), run.sweep]
    for number, (stage, end) in enumerate(zip(later, ends, strict=False), 2):
        going_on = [
            f"{folder}/model.ladle",
            "--sweeps",
            str(stage.frozen_sweeps or end - stage.first_sweep),
        ]
        if stage.kind == "refine":
            folder = _folder(number)
            yield ["ladle", "refine", *going_on, *_edits(next(refinements)), "-o", folder]
        else:
            yield ["ladle", "resume", *going_on, *_adding(stage, sources)]


def _first(stage: Stage, began_from_model: bool) -> Iterator[str]:
    source, given = stage.source or {}, stage.parameters
    if source["kind"] == "demo":
        yield "demo"
    else:
        yield "train" if stage.kind == "fit" else "import"
        yield from _paths(source, "INPUT")
        yield from _reading(source)
        yield from _text_options(stage.options)
    if stage.kind == "fit":
        yield from ("-k", str(given["n_components"]))
        if given["keywords"]:
            yield from _flag("--keywords", stage.files.get("keywords", "KEYWORDS"))
        if began_from_model:
            yield from _flag("--from", stage.files.get("start", "EARLIER"))
        flags = {name: option(name).text() for name in OPTIONS if name != "random_state"}
        if not given["tol"]:
            del flags["max_iter"], flags["tol"]
            yield from ("--sweeps", str(given["max_iter"]))
        for name, flag in flags.items():
            if (value := given[name]) != getattr(DEFAULTS, name):
                typed = ",".join(map(str, value)) if isinstance(value, list) else value
                yield from _flag(flag, typed)
    yield from ("--seed", str(given["random_state"]))


def _side_input(stage: Stage, sources: Sources) -> Iterator[str]:
    if sources.has_vectors and ("vectors" in stage.files or not sources.encoder):
        yield from _flag("--vectors", stage.files.get("vectors", "VECTORS"))
    elif sources.encoder:
        yield from _flag("--encoder", "auto" if sources.encoder == AUTO else sources.encoder.name)
    for column in sources.label_columns:
        yield from _flag("--labels", column)
    for covariate in sources.covariates:
        yield from _flag("--covariates", covariate.name)


def _flag(name: str, value: object) -> list[str]:
    return [f"{name}={value}"] if str(value).startswith("-") else [name, str(value)]


def _paths(source: Mapping[str, Any], stand_in: str) -> list[str]:
    paths = [stand_in if path == "-" else path for path in source.get("paths") or [stand_in]]
    return [f"./{path}" if path.startswith("-") else path for path in paths]


def _reading(source: Mapping[str, Any]) -> Iterator[str]:
    for column in source.get("text", ()):
        yield from _flag("--text", column)
    for name in options_of(ReadOptions):
        if (value := source.get(name)) is True:
            yield option(name).text()
        elif name != "text" and value is not None and value is not False:
            yield from _flag(option(name).text(), value)


def _list(entries: Iterable[str], separators: str = "[,，]") -> str:
    words = list(entries)
    _require(
        not any(re.search(separators, word) for word in words),
        say("a listed word holds a comma"),
    )
    # A lone word could be taken for the name of a file, or for none.
    return ",".join(words) + ("," if len(words) == 1 else "")


def _pairs(pairs: Iterable[tuple[str, str]]) -> str:
    return _list((f"{word}={to}" for word, to in pairs), "[,，]|=.*=")


def _text_options(options: Mapping[str, Any]) -> Iterator[str]:
    for name, value in options.items():
        flag = option(name).text()
        if isinstance(value, bool):
            yield option(name, value).text()
        elif name == "no_answer":  # punctuation makes no difference to these
            yield from _flag(flag, _list(re.sub("[,，]", " ", text) for text in value))
        elif name == "synonyms":
            yield from _flag(flag, _pairs(value))
        elif isinstance(value, list | tuple):
            yield from _flag("--terms" if name == "phrases" else flag, _list(value) or "none")
        elif value is not None:
            yield from _flag(flag, value)


def _adding(stage: Stage, sources: Sources) -> Iterator[str]:
    if "split" in stage.options:  # on record only with added documents
        for path in _paths(stage.source or {}, "MORE"):
            yield from ("--add", path)
        if sources.has_vectors and not sources.encoder:
            yield from ("--vectors", "VECTORS")
        yield from _reading(stage.source or {})
        yield from _text_options(stage.options)
    if stage.frozen_sweeps:
        yield "--freeze"


def _edits(done: Refinement) -> Iterator[str]:
    for group in done.merged:
        yield from ("--merge", ",".join(map(str, group)))
    for topic, _ in done.split:
        yield from ("--split", str(topic))
    if done.dropped_words:
        yield from _flag("--drop-words", _list(done.dropped_words))
    if done.synonyms:
        yield from _flag("--synonyms", _pairs(done.synonyms))
