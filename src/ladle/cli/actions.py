"""What each command does."""

from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from ladle.cli import counting, printing, values, word_lists
from ladle.cli.options import Display, Edits, Running, Steering
from ladle.cli.values import Typed
from ladle.corpus import Corpus
from ladle.corpus.codes import Named
from ladle.corpus.reading import read_corpus
from ladle.counting import counts
from ladle.errors import LadleError, missing_extra
from ladle.evaluate import columns
from ladle.evaluate.matching import RECURS_FROM, comparison
from ladle.evaluate.topic_table import DIAGNOSTICS, LISTING, narrowed, sizes_of, topic_table
from ladle.evaluate.topics import check_ranking
from ladle.evaluate.verdict import judged
from ladle.locales import together, verbatim
from ladle.model.fitted import Model
from ladle.operations import files
from ladle.operations.inference import Reader
from ladle.operations.training import Fit
from ladle.options.fitting import FitOptions
from ladle.options.groups import Question
from ladle.options.reading import ReadOptions
from ladle.outline import quotes
from ladle.outline.themes import for_readers, theme_table
from ladle.readers.manifest import DOCUMENTS, MODEL, REPORT, TOPICS
from ladle.report import evolution, exports, page
from ladle.report.further_tables import further_tables
from ladle.report.options import ReportOptions
from ladle.runs import demo as demo_data
from ladle.runs import evolution_folder, jobs, ownership, results
from ladle.runs.folder import Outcome
from ladle.runs.locks import claimed
from ladle.runs.new_input import NewInput
from ladle.storage import model_file, tables
from ladle.storage.atomic import replacing
from ladle.storage.sheets import Sheet
from ladle.studies import choice, refits
from ladle.text.encoder import SHORT_TEXT
from ladle.text.several_languages import split_by_language
from ladle.training.starting import Recipe
from ladle.training.topic_count import AUTO

_CHARTED_ALONE = ("perplexity", "coherence")


def _read(
    inputs: Sequence[str], reading: ReadOptions, words: Typed, n_jobs: int, client: Any = None
) -> Corpus:
    return read_corpus(inputs, reading, word_lists.text_options(words), n_jobs, client)


def _new_input(inputs: Sequence[str], reading: ReadOptions, display: Display) -> NewInput:
    when_read = partial(printing.tell_new_input, display=display)
    return NewInput(inputs, reading, when_read)


def _described(corpus: Corpus, display: Display) -> Corpus:
    printing.tell_reading(corpus.summary(), display)
    return corpus


def _print_topics(model: Model, display: Display, n_words: int = 10, relevance: float = 1) -> None:
    """Print them, with their names only if any says more than its first words."""
    has_names = model.names or model.outline.labels or display.json
    shown = [column for column in LISTING if column != columns.NAME or has_names]
    if not display.json:
        shown[shown.index(columns.SHARE)] = sizes_of(model)[0]
    table = topic_table(model, shown, n_words, relevance)
    if display.json:
        printing.print_json(printing.records(table.frame()))
    else:
        printing.print_table(narrowed(table, model))


def _with_quotes(model: Model, n_words: int, relevance: float) -> list[Any]:
    rows = printing.records(topic_table(model, LISTING, n_words, relevance).frame())
    ids = model.documents.corpus.ids.tolist() if model.documents else []
    for topic, found in enumerate(quotes.of_all_topics(model)):
        label = model.outline.label((topic,))
        rows[topic]["description"] = label.description if label else ""
        rows[topic]["quotes"] = [{"id": ids[row], "quote": text} for row, text in found]
    return rows


def _show(outcome: Outcome, display: Display) -> None:
    model, places = outcome
    _print_topics(model, display)
    if model.history.stages[0].chose_topics and not (display.json or model.finer):
        printing.print_line("")
        printing.print_table(for_readers(theme_table(model), model))
    if model.has_codes and not display.json:
        counting.print_counts(counts.overall(model), display)
    names = f"{places[TOPICS].name}, {places[DOCUMENTS].name} and {places[MODEL].name}"
    printing.tell(f"Wrote {names}. Open {places[REPORT]}", display)
    if (stage := model.history.stages[-1]).kind == "refine":
        for sentence in model.history.refinements[-1].described():
            (printing.tell if display.json else printing.print_line)(sentence)
    if stage.kind != "import":
        printing.tell_verdict(judged(model), display)


def train(
    inputs: Sequence[str],
    reading: ReadOptions,
    words: Typed,
    k: str,
    steering: Steering,
    fitting: FitOptions,
    output: Path,
    running: Running,
    display: Display,
) -> None:
    given: dict[str, Any] = vars(steering) | {"labels": Named(steering.labels or ()) or None}
    outcome = jobs.train(
        lambda client: _described(_read(inputs, reading, words, running.jobs, client), display),
        partial(
            Fit, AUTO if k.strip().lower() == AUTO else values.number(k, "-k"), fitting, **given
        ),
        _destination(output, running, inputs, reading, words, steering),
        jobs.Resources(running.jobs, running.cluster),
    )
    _show(outcome, display)


def _destination(output: Path, running: Running, *given: Any) -> jobs.Destination:
    return jobs.Destination(output, running.no_documents, running.force, values.paths_in(*given))


def demo(
    k: int | None, fitting: FitOptions, output: Path | None, running: Running, display: Display
) -> None:
    outcome = jobs.train(
        lambda _: _described(demo_data.speeches(), display),
        partial(Fit, demo_data.N_TOPICS if k is None else k, fitting),
        _destination(output or demo_data.fresh_folder(), running),
        jobs.Resources(running.jobs, running.cluster),
    )
    _show(outcome, display)


def open_app(folder: Path, port: int, opens_browser: bool) -> None:
    try:
        from ladle.app.server import serve
    except ModuleNotFoundError:
        raise missing_extra("app") from None

    def announce(address: str) -> None:
        print(address, flush=True)
        printing.tell(f"Ladle is running at this address, with its projects in {folder}.")
        printing.tell("Leave this window open. Ctrl-C ends the app, and keeps your work.")

    serve(folder, port, opens_browser, announce)


def inspect(
    inputs: Sequence[str], reading: ReadOptions, words: Typed, n_jobs: int, display: Display
) -> None:
    corpus = _read(inputs, reading, words, n_jobs)
    summary = corpus.summary()
    (printing.print_json if display.json else printing.print_reading)(summary)
    if corpus.steps and corpus.steps.languages:
        printing.tell(split_by_language(corpus.steps.languages), display)
    elif summary["language"] and summary["tokens"] < SHORT_TEXT * summary["documents"]:
        printing.tell(
            "The texts are short, so train with --encoder, which uses their meaning too.", display
        )


def topics(
    path: Path,
    n_themes: int | None,
    rename: Sequence[str],
    names: Path | None,
    n_words: int,
    relevance: float,
    display: Display,
) -> None:
    given = values.renamings(rename)
    check_ranking(n_words, relevance)  # before anything is stored

    def named(model: Model) -> Model:
        return files.with_names(files.with_names(model, names or {}), given)

    if (given or names) and n_themes is not None:
        raise LadleError("To name themes, use: ladle themes MODEL --rename 1=Staff")
    if given or names:
        model = files.usable(jobs.change(path, named, [names] if names else []))
    else:
        model = results.opened(path, n_themes)
    if display.json:
        printing.print_json(_with_quotes(model, n_words, relevance))
    else:
        _print_topics(model, display, n_words, relevance)


def infer(
    path: Path,
    n_themes: int | None,
    inputs: Sequence[str],
    output: Path,
    vectors: Path | None,
    encoder: str | None,
    reading: ReadOptions,
    n_jobs: int,
    force: bool,
    display: Display,
) -> None:
    read = values.paths_in(path, inputs, reading, vectors)
    jobs.infer(
        path,
        _new_input(inputs, reading, display),
        output,
        vectors,
        n_jobs,
        force,
        read,
        encoder=encoder,
        n_themes=n_themes,
    )
    printing.tell_written([output], display)


def evaluate(
    path: Path,
    n_themes: int | None,
    inputs: Sequence[str],
    seeds: int | None,
    reading: ReadOptions,
    n_jobs: int,
    display: Display,
) -> None:
    model, found = results.opened(path, n_themes), dict[str, Any]()
    if seeds is not None:
        refits.check_refitting(model, seeds)
    if inputs:
        score = Reader(model, n_jobs).score(_new_input(inputs, reading, display).read(model))
        found = {"perplexity": float(np.exp(-score)), "score": score}
    if seeds is not None:
        stability, model = refits.stability(model, refits.refits(model, seeds, n_jobs))
        found["stability"] = printing.records(stability)
        if jobs.store_reliability(path, model):
            printing.tell(f"Stored the reliability in {path} and the results beside it.", display)
    verdict = judged(model)
    if display.json:
        table = topic_table(model, DIAGNOSTICS).frame()
        if seeds is not None:
            table = table.join(stability[["recurs", "overlap"]])
        reasons = [reason.text() for reason in verdict.reasons]
        graded = {"grade": verdict.grade, "reasons": reasons}
        printing.print_json({"diagnostics": printing.records(table), "verdict": graded} | found)
        return
    for_readers = {columns.C_V: columns.USABLE_C_V, columns.SHARE: sizes_of(model)[0]}
    shown = [for_readers.get(column, column) for column in DIAGNOSTICS]
    for each in [topic_table(model, shown).filled(), *further_tables(model)]:
        printing.print_table(each)
        printing.print_line(together([*each.meanings(), each.notes]))
    if "perplexity" in found:
        printing.print_line(f"Perplexity: {found['perplexity']:.1f}")
    printing.print_verdict(verdict, printing.print_line)


def compare(first: Path, second: Path, display: Display) -> None:
    ours, theirs = (files.model_of(path, verbatim("compare")) for path in (first, second))
    table = comparison(ours, theirs)
    recurs = table["overlap"] >= RECURS_FROM
    their_topics = topic_table(theirs).frame()
    alone = {
        "only_in_a": table[~recurs],
        "only_in_b": their_topics[~their_topics["topic"].isin(table["match"][recurs])],
    }
    if display.json:
        numbers = {side: rows["topic"].tolist() for side, rows in alone.items()}
        printing.print_json({"matches": printing.records(table), **numbers})
        return
    printing.print_table(table)
    printing.print_line(
        f"{recurs.sum()} of {len(table)} topics share at least 7 of their 10 top words "
        "with their match."
    )
    for path, rows in zip((first, second), alone.values(), strict=True):
        if len(rows):
            listed = "; ".join(
                f"{topic} ({name})" for topic, name in zip(rows["topic"], rows["name"], strict=True)
            )
            printing.print_line(f"With no such counterpart, in {path}: {listed}")


def choose(
    inputs: Sequence[str],
    k: str,
    seeds: int,
    output: Path | None,
    reading: ReadOptions,
    words: Typed,
    fitting: FitOptions,
    n_jobs: int,
    force: bool,
    display: Display,
) -> None:
    candidates = values.topic_counts(k)
    for candidate in candidates:
        Recipe(candidate, fitting)  # before the input is read
    read = values.paths_in(inputs, reading, words)
    written = [] if output is None else _choice_files(output)
    with (
        claimed(written[0].parent, [file.name for file in written], force, read)
        if written
        else nullcontext()
    ):
        corpus = _described(_read(inputs, reading, words, n_jobs), display)
        given = {name: value for name, value in vars(fitting).items() if name != "keyword_weight"}
        found = choice.choose(corpus, candidates, n_seeds=seeds, n_jobs=n_jobs, **given)
        if display.json:
            printing.print_json(vars(found) | {"table": printing.records(found.table)})
        else:
            printing.print_table(found.brief())
            printing.print_line(f"Recommended: {found.best}. {found.reason}")
        if written:
            _write_choice(found, written, display)


def _choice_files(output: Path) -> list[Path]:
    """Name the table, the figure of all measures, and the figures of single ones."""
    is_table = output.suffix.lower() in tables.SUFFIXES and not output.is_dir()
    table = output if is_table else output / "choice.csv"
    alone = [table.with_name(f"{table.stem}-{measure}.png") for measure in _CHARTED_ALONE]
    return [table, table.with_suffix(".png"), *alone]


def _write_choice(found: choice.Choice, written: Sequence[Path], display: Display) -> None:
    table, *figures = written
    tables.write_table(table, Sheet("Choice", [tables.columns_of(found.table)]))
    try:
        from ladle import plot
    except ImportError:
        printing.tell(f"Wrote {table}. {missing_extra('plot')}")
        return
    for figure, measure in zip(figures, (None, *_CHARTED_ALONE), strict=True):
        with replacing(figure) as file:
            plot.choice(found, measure).savefig(file, format="png", dpi=300)
    printing.tell(f"Wrote {table} and {', '.join(figure.name for figure in figures)}", display)


def evolve(
    inputs: Sequence[str],
    reading: ReadOptions,
    words: Typed,
    k: str,
    fitting: FitOptions,
    question: Question,
    output: Path,
    running: Running,
    display: Display,
) -> None:
    found = evolution_folder.fill(
        lambda: _described(_read(inputs, reading, words, running.jobs), display),
        "auto" if k.strip().lower() == "auto" else values.numbers(k, "-k"),
        question,
        fitting,
        _destination(output, running, inputs, reading, words),
        running.jobs,
    )
    if display.json:
        rows = {name: printing.records(getattr(found, name)) for name in ("events", "links")}
        printing.print_json({"periods": found.labels} | rows)
    else:
        if not found.events.empty:
            printing.print_table(evolution_folder.named_events(found))
        printing.print_line(evolution.outcome(found))
    printing.tell(f"Wrote tables and models. Open {output / evolution_folder.PAGE}", display)


def resume(
    path: Path,
    sweeps: int | None,
    add: Sequence[str],
    freeze: bool,
    vectors: Path | None,
    encoder: str | None,
    reading: ReadOptions,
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
        encoder,
    )
    _show(outcome, display)


def refine(
    path: Path, edits: Edits, sweeps: int | None, output: Path, running: Running, display: Display
) -> None:
    outcome = jobs.refine(
        path,
        word_lists.edit_options(edits) | {"n_iter": sweeps},
        _destination(output, running, path, edits),
        jobs.Resources(running.jobs, running.cluster),
    )
    _show(outcome, display)


def report(
    path: Path, n_themes: int | None, output: Path, typed: Typed, force: bool, display: Display
) -> None:
    if output.suffix.lower() in {*tables.SUFFIXES, *tables.UNWRITTEN} - {".html"}:
        raise LadleError(
            "A report is an .html page, not {suffix}. For tables or a Word file, use ladle "
            "export; for a PDF, print the page.",
            suffix=output.suffix,
        )
    with claimed(output.parent, [output.name], force, values.paths_in(path)):
        model = files.usable(model_file.load(path), n_themes)
        controls = word_lists.columns(typed.get("controls"), model)
        show = tuple(word_lists.columns(typed["show"], model) or ())
        options = msgspec.structs.replace(ReportOptions(**typed), controls=controls, show=show)
        page.write(model, output, **msgspec.structs.asdict(options))
        places = results.places_of(path, REPORT) if n_themes is None else []
        if output.is_file() and output.resolve() in [place.resolve() for place in places]:
            ownership.record(output, ownership.digest_of(path), options)
    printing.tell_written([output], display)


def export(
    path: Path,
    n_themes: int | None,
    to: str | None,
    output: Path,
    show: Sequence[str] | None,
    language: str | None,
    force: bool,
    display: Display,
) -> None:
    model = results.opened(path, n_themes)
    written = exports.files_for(model, output, to)
    with claimed(written[0].parent, [file.name for file in written], force, [path]):
        shown = word_lists.columns(show, model) or ()
        for command in exports.export(model, output, to, language, shown).commands:
            (printing.tell if display.json else printing.print_line)(command)
    printing.tell_written(written, display)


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
