"""What each command does."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

import ladle
from ladle.cli import printing, values
from ladle.cli.options import Display, Edits, Fitting, Reading, Running, Steering, Words
from ladle.corpus import Corpus, cluster_reading
from ladle.errors import LadleError, missing_extra
from ladle.estimator import load
from ladle.evaluate.matching import RECURS_FROM
from ladle.evaluate.topics import check_ranking
from ladle.evaluate.verdict import verdict as judge
from ladle.readers import building
from ladle.readers.manifest import DOCUMENTS, MODEL, REPORT, TOPICS, ReportOptions
from ladle.report import evolution, exports
from ladle.runs import demo as demo_data
from ladle.runs import evolution_folder, jobs, ownership, results
from ladle.runs.claims import claimed
from ladle.runs.folder import Outcome
from ladle.runs.new_input import NewInput
from ladle.storage import tables
from ladle.storage.atomic import replacing
from ladle.storage.sheets import Sheet
from ladle.studies import choice, refits
from ladle.training.starting import Recipe

_CHARTED_ALONE = ("perplexity", "coherence")


def _read(
    inputs: Sequence[str], reading: Reading, words: Words, n_jobs: int, client: Any = None
) -> Corpus:
    arguments = inputs, values.read_options(reading), reading.split, values.text_options(words)
    if client is None:
        return Corpus.of(building.read(*arguments, n_jobs))
    return cluster_reading.read(client, *arguments)


def _new_input(inputs: Sequence[str], reading: Reading, display: Display) -> NewInput:
    when_read = partial(printing.tell_new_input, display=display)
    return NewInput(inputs, values.read_options(reading), reading.split, when_read)


def _described(corpus: Corpus, display: Display) -> Corpus:
    printing.tell_reading(corpus.summary(), display)
    return corpus


def _show(outcome: Outcome, display: Display) -> None:
    lda, places = outcome
    printing.print_topics(lda.topics(), display, bool(lda.model_.names))
    names = f"{places[TOPICS].name}, {places[DOCUMENTS].name} and {places[MODEL].name}"
    printing.tell(f"Wrote {names}. Open {places[REPORT]}", display)


def train(
    inputs: Sequence[str],
    reading: Reading,
    words: Words,
    k: int | None,
    steering: Steering,
    fitting: Fitting,
    output: Path,
    running: Running,
    display: Display,
) -> None:
    outcome = jobs.train(
        lambda client: _described(_read(inputs, reading, words, running.jobs, client), display),
        k,
        values.fit_options(fitting, steering),
        _destination(output, running, inputs, reading, words, steering),
        jobs.Resources(running.jobs, running.cluster),
        steering.keywords,
        steering.earlier,
        steering.encoder,
        steering.vectors,
        steering.labels,
        steering.covariates or (),
    )
    _show(outcome, display)
    printing.tell_verdict(outcome.lda.verdict(), display)


def _destination(output: Path, running: Running, *given: Any) -> jobs.Destination:
    return jobs.Destination(output, running.no_documents, running.force, values.paths_in(*given))


def demo(
    k: int | None, fitting: Fitting, output: Path | None, running: Running, display: Display
) -> None:
    outcome = jobs.train(
        lambda _: _described(demo_data.speeches(), display),
        demo_data.N_TOPICS if k is None else k,
        values.fit_options(fitting),
        _destination(output or demo_data.fresh_folder(), running),
        jobs.Resources(running.jobs, running.cluster),
    )
    _show(outcome, display)
    printing.tell_verdict(outcome.lda.verdict(), display)


def open_app(folder: Path, port: int, opens_browser: bool) -> None:
    try:
        from ladle.app.server import serve
    except ModuleNotFoundError:
        raise missing_extra("The app", "app") from None

    def announce(address: str) -> None:
        print(address, flush=True)
        printing.tell(f"Ladle is running at this address, with its projects in {folder}.")
        printing.tell("Leave this window open. Ctrl-C ends the app, and keeps your work.")

    serve(folder, port, opens_browser, announce)


def inspect(
    inputs: Sequence[str], reading: Reading, words: Words, n_jobs: int, display: Display
) -> None:
    summary = _read(inputs, reading, words, n_jobs).summary()
    (printing.print_json if display.json else printing.print_reading)(summary)


def topics(
    path: Path,
    rename: Sequence[str],
    names: Path | None,
    n_words: int,
    relevance: float,
    display: Display,
) -> None:
    given = values.renamings(rename)
    lda = results.opened(path) if not given and not names else None
    if lda is None:
        check_ranking(n_words, relevance)  # before anything is stored
        lda = jobs.rename(path, names, given)
    printing.print_topics(lda.topics(n_words, relevance), display, bool(lda.model_.names))


def infer(
    path: Path,
    inputs: Sequence[str],
    output: Path,
    vectors: Path | None,
    reading: Reading,
    n_jobs: int,
    force: bool,
    display: Display,
) -> None:
    read = values.paths_in(path, inputs, reading, vectors)
    jobs.infer(path, _new_input(inputs, reading, display), output, vectors, n_jobs, force, read)
    printing.tell(f"Wrote {output}", display)


def evaluate(
    path: Path,
    inputs: Sequence[str],
    seeds: int | None,
    reading: Reading,
    n_jobs: int,
    display: Display,
) -> None:
    lda = results.opened(path).set_params(n_jobs=n_jobs)
    if seeds is not None:
        refits.check_refitting(lda.model_, seeds)
    held_out = {}
    if inputs:
        score = lda.score(_new_input(inputs, reading, display).read(lda.model_))
        held_out = {"perplexity": float(np.exp(-score)), "score": score}
    table, refitted = lda.diagnostics(), {}
    if seeds is not None:
        stability = lda.stability(seeds)
        table = table.join(stability[["recurs", "overlap"]])
        refitted = {"stability": printing.records(stability)}
        table["reliability"] = stability["overlap"]  # whole refits are the better evidence
    verdict = judge(lda.model_, table["reliability"].to_numpy())
    if display.json:
        found = {"diagnostics": printing.records(table), "verdict": asdict(verdict)}
        printing.print_json(found | held_out | refitted)
        return
    printing.print_diagnostics(table)
    if held_out:
        printing.say(f"Perplexity: {held_out['perplexity']:.1f}")
    printing.print_verdict(verdict, printing.say)


def compare(first: Path, second: Path, display: Display) -> None:
    ours, theirs = (load(path, on_disk=True) for path in (first, second))
    table = ladle.compare(ours, theirs)
    recurs = table["overlap"] >= RECURS_FROM
    their_topics = theirs.topics()
    alone = {
        "only_in_a": table[~recurs],
        "only_in_b": their_topics[~their_topics["topic"].isin(table["match"][recurs])],
    }
    if display.json:
        numbers = {side: rows["topic"].tolist() for side, rows in alone.items()}
        printing.print_json({"matches": printing.records(table), **numbers})
        return
    printing.print_table(table)
    printing.say(
        f"{recurs.sum()} of {len(table)} topics share at least 7 of their 10 top words "
        "with their match."
    )
    for path, rows in zip((first, second), alone.values(), strict=True):
        if len(rows):
            listed = "; ".join(
                f"{topic} ({name})" for topic, name in zip(rows["topic"], rows["name"], strict=True)
            )
            printing.say(f"With no such counterpart, in {path}: {listed}")


def choose(
    inputs: Sequence[str],
    k: str,
    seeds: int,
    output: Path | None,
    reading: Reading,
    words: Words,
    fitting: Fitting,
    n_jobs: int,
    force: bool,
    display: Display,
) -> None:
    candidates, options = values.topic_counts(k), values.fit_options(fitting)
    for candidate in candidates:
        Recipe(candidate, options)  # before the input is read
    read = values.paths_in(inputs, reading, words)
    files = [] if output is None else _choice_files(output)
    with (
        claimed(files[0].parent, [file.name for file in files], force, read)
        if files
        else nullcontext()
    ):
        corpus = _described(_read(inputs, reading, words, n_jobs), display)
        given = {name: value for name, value in vars(options).items() if name != "keyword_weight"}
        found = choice.choose(corpus, candidates, n_seeds=seeds, n_jobs=n_jobs, **given)
        if display.json:
            printing.print_json(vars(found) | {"table": printing.records(found.table)})
        else:
            printing.print_table(found.brief())
            printing.say(f"Recommended: {found.best}. {found.reason}")
        if files:
            _write_choice(found, files, display)


def _choice_files(output: Path) -> list[Path]:
    """The table, the figure of all measures, and those of single ones."""
    is_table = output.suffix.lower() in tables.SUFFIXES and not output.is_dir()
    table = output if is_table else output / "choice.csv"
    alone = [table.with_name(f"{table.stem}-{measure}.png") for measure in _CHARTED_ALONE]
    return [table, table.with_suffix(".png"), *alone]


def _write_choice(found: choice.Choice, files: Sequence[Path], display: Display) -> None:
    table, *figures = files
    tables.write_table(table, Sheet("Choice", [tables.columns_of(found.table)]))
    try:
        from ladle import plot
    except ImportError:
        printing.tell(f"Wrote {table}. {missing_extra('The figure', 'plot')}")
        return
    for figure, measure in zip(figures, (None, *_CHARTED_ALONE), strict=True):
        with replacing(figure) as file:
            plot.choice(found, measure).savefig(file, format="png", dpi=300)
    printing.tell(f"Wrote {table} and {', '.join(figure.name for figure in figures)}", display)


def evolve(
    inputs: Sequence[str],
    reading: Reading,
    words: Words,
    k: str,
    fitting: Fitting,
    question: dict[str, Any],
    output: Path,
    running: Running,
    display: Display,
) -> None:
    found = evolution_folder.fill(
        lambda: _described(_read(inputs, reading, words, running.jobs), display),
        "auto" if k.strip().lower() == "auto" else values.numbers(k, "-k"),
        question,
        values.fit_options(fitting),
        _destination(output, running, inputs, reading, words),
        running.jobs,
    )
    if display.json:
        rows = {name: printing.records(getattr(found, name)) for name in ("events", "links")}
        printing.print_json({"periods": found.periods} | rows)
    else:
        if not found.events.empty:
            printing.print_table(evolution_folder.named_events(found))
        printing.say(evolution.outcome(found.timeline()).en)
    printing.tell(f"Wrote tables and models. Open {output / evolution_folder.PAGE}", display)


def resume(
    path: Path,
    sweeps: int | None,
    add: Sequence[str],
    freeze: bool,
    vectors: Path | None,
    reading: Reading,
    n_jobs: int,
    cluster: str | None,
    no_documents: bool,
    display: Display,
) -> None:
    outcome = jobs.resume(
        path,
        sweeps,
        partial(_new_input(add, reading, display).read, grow=True) if add else None,
        jobs.Resources(n_jobs, cluster),
        no_documents,
        values.paths_in(add, reading, vectors),
        vectors,
        freeze,
    )
    _show(outcome, display)
    printing.tell_verdict(outcome.lda.verdict(), display)


def refine(
    path: Path, edits: Edits, sweeps: int | None, output: Path, running: Running, display: Display
) -> None:
    outcome = jobs.refine(
        path,
        values.edit_options(edits) | {"n_iter": sweeps},
        _destination(output, running, path, edits),
        jobs.Resources(running.jobs, running.cluster),
    )
    _show(outcome, display)
    for sentence in outcome.lda.refinements_[-1].sentences():
        (printing.tell if display.json else printing.say)(sentence)
    printing.tell_verdict(outcome.lda.verdict(), display)


def report(
    path: Path,
    output: Path,
    by: str | None,
    controls: Sequence[str] | None,
    cluster_by: str,
    show: Sequence[str] | None,
    language: str | None,
    no_documents: bool,
    force: bool,
    display: Display,
) -> None:
    if output.suffix.lower() in {*tables.SUFFIXES, *tables.UNWRITTEN} - {".html"}:
        raise LadleError(
            f"A report is an .html page, not {output.suffix}. For tables or a Word file, use "
            "ladle export; for a PDF, print the page."
        )
    with claimed(output.parent, [output.name], force, values.paths_in(path)):
        lda = load(path)
        columns = values.columns(controls, lda.model_)
        shown = tuple(values.columns(show, lda.model_) or ())
        options = ReportOptions(not no_documents, by, columns, cluster_by, language, shown)
        lda.report(output, **msgspec.structs.asdict(options))
        places = results.places_of(path, REPORT)
        if output.is_file() and output.resolve() in [place.resolve() for place in places]:
            ownership.record(output, ownership.digest_of(path), options)
    printing.tell(f"Wrote {output}", display)


def export(
    path: Path,
    to: str | None,
    output: Path,
    show: Sequence[str] | None,
    language: str | None,
    force: bool,
    display: Display,
) -> None:
    lda = results.opened(path)
    files = exports.files_for(lda.model_, output, to)
    place, names = files[0].parent, [file.name for file in files]
    with claimed(place, names, force, [path]):
        shown = values.columns(show, lda.model_) or ()
        for command in lda.export(output, to, language=language, show=shown).commands:
            printing.say(command)
    printing.tell(f"Wrote {' and '.join(map(str, files))}", display)


def import_state(
    state: Path,
    output: Path,
    seed: int,
    encoding: str | None,
    no_documents: bool,
    force: bool,
    display: Display,
) -> None:
    to = jobs.Destination(output, no_documents, force, values.paths_in(state))
    _show(jobs.import_state(state, seed, encoding, to), display)
