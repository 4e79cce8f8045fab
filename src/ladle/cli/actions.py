"""What each command does."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import ladle
from ladle.activity import activity
from ladle.cli import demo as demo_data
from ladle.cli import folder, new_input, printing, results, values
from ladle.cli.options import Display, Edits, Fitting, Reading, Steering, Words
from ladle.cluster import reading as cluster_reading
from ladle.cluster.connection import connect
from ladle.corpus import Corpus
from ladle.errors import LadleError, missing_extra
from ladle.estimator import LDA, load, load_mallet
from ladle.evaluate import choice, refits
from ladle.evaluate.matching import RECURS_FROM, changed_topics
from ladle.ingest import building
from ladle.ingest.manifest import REPORT, ReportOptions
from ladle.memory import pieces
from ladle.report import exports
from ladle.report.room import require_room
from ladle.report.verdict import verdict as judge
from ladle.storage import ownership, tables
from ladle.storage.atomic import replacing
from ladle.storage.claims import claimed
from ladle.storage.sheets import Sheet
from ladle.threads import count_threads
from ladle.training.starting import Recipe, check_earlier

_CHOICE_FILES = ("choice.csv", "choice.png")


def _client(address: str | None, jobs: int) -> AbstractContextManager[Any]:
    count_threads(jobs)
    return nullcontext() if address is None else connect(address, jobs)


def _read(
    inputs: Sequence[str], reading: Reading, words: Words, jobs: int, client: Any = None
) -> Corpus:
    arguments = inputs, values.read_options(reading), reading.split, values.text_options(words)
    if client is None:
        return Corpus.of(building.read(*arguments, jobs))
    return cluster_reading.read(client, *arguments)


def _train(
    read: Callable[[int, Any], Corpus],
    inputs: Sequence[Path],
    k: int | None,
    steering: Steering,
    output: Path,
    fitting: Fitting,
    cluster: str | None,
    no_documents: bool,
    force: bool,
    display: Display,
) -> None:
    earlier = None if steering.earlier is None else load(steering.earlier, on_disk=True)
    if k is None and earlier is None:
        raise LadleError("Give the number of topics, as in -k 20.")
    k = earlier.model_.n_topics if earlier and k is None else k
    given = values.fit_options(fitting)
    given |= {"keywords": steering.keywords, "keyword_weight": steering.keyword_weight}
    recipe = Recipe.checked(k, fitting.seed, **given)  # before the input is read
    if earlier is not None:
        check_earlier(earlier.model_, recipe)
    inputs = [*inputs, *values.paths_in(steering)]
    with (
        folder.new(output, no_documents, force, inputs) as out,
        _client(cluster, fitting.jobs) as client,
    ):
        corpus = read(fitting.jobs, client)
        if not recipe.codebooks:
            corpus.cut = None  # nothing else will want these texts
        printing.tell_reading(corpus.summary(), display)
        # On a cluster, the model's rows for documents stay on disk.
        sizes = len(corpus), len(corpus.words), len(corpus.vocabulary), len(recipe.alpha)
        require_room(*sizes, is_trained=client is not None)
        lda = LDA(
            len(recipe.alpha),
            **given,
            n_jobs=fitting.jobs,
            client=client,
            random_state=fitting.seed,
        )
        lda.set_params(checkpoint=out.checkpoint)
        out.train(lda, partial(lda.fit, corpus, start=steering.earlier), display)
    if earlier is not None and not changed_topics(earlier.model_, lda.model_):
        printing.tell("No topic changed much: each kept 7 or more of its 10 top words.", display)
    printing.tell_verdict(lda.verdict(), display)


def train(inputs: Sequence[str], reading: Reading, words: Words, *rest: Any) -> None:
    _train(
        partial(_read, inputs, reading, words),
        values.paths_in(inputs, reading, words),
        *rest,
    )


def demo(k: int | None, output: Path | None, *rest: Any) -> None:
    k = demo_data.N_TOPICS if k is None else k
    _train(
        lambda *_: demo_data.speeches(),
        [],
        k,
        Steering(),
        output or demo_data.fresh_folder(),
        *rest,
    )


def inspect(
    inputs: Sequence[str], reading: Reading, words: Words, jobs: int, display: Display
) -> None:
    summary = _read(inputs, reading, words, jobs).summary()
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
    if not given and not names:
        lda = results.opened(path)
        table = lda.topics(n_words, relevance)
    else:
        with folder.locked(path):
            before = load(path)
            lda = LDA.from_model(before.model_).rename(names or {}).rename(given)
            table = lda.topics(n_words, relevance)
            following = results.following(path, before, values.paths_in(names))
            lda.save(path)
            results.write_all(lda, path, following, "the same command")
    printing.print_topics(table, display, bool(lda.model_.names))


def infer(
    path: Path,
    inputs: Sequence[str],
    output: Path,
    reading: Reading,
    jobs: int,
    force: bool,
    display: Display,
) -> None:
    tables.format_of(output)
    with claimed(output.parent, [output.name], force, values.paths_in(path, inputs, reading)):
        lda = results.opened(path, on_disk=True).set_params(n_jobs=jobs)

        def rows() -> Iterator[tables.Mixed]:
            carried: list[str] | None = None
            late: set[str] = set()
            for corpus in new_input.parts(inputs, reading, lda.model_, display):
                carried = list(corpus.metadata.columns) if carried is None else carried
                late.update(set(corpus.metadata.columns) - set(carried))
                for part, mixes in pieces(lda.transform(corpus)):
                    yield tables.Mixed(corpus, part, mixes)
            if late:
                printing.tell(
                    "Warning: these columns first appear far into the input, "
                    f"and are left out: {', '.join(sorted(late))}"
                )

        with activity("Inferring", "documents"):
            exports.write_mixes(lda.model_, output, rows())
    printing.tell(f"Wrote {output}", display)


def evaluate(
    path: Path,
    inputs: Sequence[str],
    seeds: int | None,
    reading: Reading,
    jobs: int,
    display: Display,
) -> None:
    lda = results.opened(path).set_params(n_jobs=jobs)
    if seeds is not None:
        refits.check_refitting(lda.model_, seeds)
    held_out = {}
    if inputs:
        score = lda.score(new_input.read(inputs, reading, lda.model_, display))
        held_out = {"perplexity": float(np.exp(-score)), "score": score}
    table, refitted = lda.diagnostics(), {}
    if seeds is not None:
        with printing.progress_bar(display) as watch:
            stability = lda.set_params(verbose=watch).stability(seeds)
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
    force: bool,
    display: Display,
) -> None:
    candidates, given = values.topic_counts(k), values.fit_options(fitting)
    for candidate in candidates:
        Recipe.checked(candidate, fitting.seed, **given)  # before the input is read
    read = values.paths_in(inputs, reading, words)
    files = [] if output is None else _choice_files(output)
    with (
        claimed(files[0].parent, [file.name for file in files], force, read)
        if files
        else nullcontext()
    ):
        corpus = _read(inputs, reading, words, fitting.jobs)
        printing.tell_reading(corpus.summary(), display)
        given |= {"n_jobs": fitting.jobs, "random_state": fitting.seed}
        found = choice.choose(corpus, candidates, n_seeds=seeds, verbose=not display.quiet, **given)
        if display.json:
            printing.print_json(vars(found) | {"table": printing.records(found.table)})
        else:
            printing.print_table(found.brief())
            printing.say(f"Recommended: {found.best}. {found.reason}")
        if files:
            _write_choice(found, files, display)


def _choice_files(output: Path) -> list[Path]:
    if output.suffix.lower() in tables.SUFFIXES and not output.is_dir():
        return [output, output.with_suffix(".png")]
    return [output / name for name in _CHOICE_FILES]


def _write_choice(found: choice.Choice, files: Sequence[Path], display: Display) -> None:
    table, figure = files
    tables.write_table(table, Sheet("Choice", [tables.columns_of(found.table)]))
    try:
        from ladle import plot
    except ImportError:
        printing.tell(f"Wrote {table}. {missing_extra('The figure', 'plot')}")
        return
    with replacing(figure) as file:
        plot.choice(found).savefig(file, format="png", dpi=200)
    printing.tell(f"Wrote {table} and {figure}", display)


def resume(
    path: Path,
    sweeps: int | None,
    add: Sequence[str],
    reading: Reading,
    jobs: int,
    cluster: str | None,
    no_documents: bool,
    display: Display,
) -> None:
    with folder.locked(path):
        lda = load(path, on_disk=cluster is not None)
        model = lda.model_
        model.require_documents("going on")
        out = folder.beside(path, lda, no_documents, values.paths_in(add, reading))
        if model.run.finished and sweeps is None and not add:
            printing.tell("This run has finished. To sample more, give --sweeps.", display)
            if no_documents and not model.withholds_documents:
                out.checkpoint.save(model)  # the tables need its documents, should they fail
        with _client(cluster, jobs) as client:
            added = new_input.read(add, reading, model, display, grow=True) if add else None
            lda.set_params(n_jobs=jobs, client=client, checkpoint=out.checkpoint)
            out.train(lda, partial(lda.resume, sweeps, added), display)
    printing.tell_verdict(lda.verdict(), display)


def refine(
    path: Path,
    edits: Edits,
    output: Path,
    sweeps: int | None,
    jobs: int,
    cluster: str | None,
    no_documents: bool,
    force: bool,
    display: Display,
) -> None:
    given, lda = values.edit_options(edits), load(path, on_disk=cluster is not None)
    if path.parent.resolve() == output.resolve():
        raise LadleError("The original is never changed, so give -o another folder.")
    inputs = values.paths_in(path, edits)
    with folder.new(output, no_documents, force, inputs) as out, _client(cluster, jobs) as client:
        lda.set_params(n_jobs=jobs, client=client)
        work = partial(lda.refine, **given, n_iter=sweeps, checkpoint=out.checkpoint)
        refined = out.train(lda, work, display)
    for sentence in refined.refinements_[-1].sentences():
        (printing.tell if display.json else printing.say)(sentence)
    printing.tell_verdict(refined.verdict(), display)


def report(
    path: Path,
    output: Path,
    by: str | None,
    controls: Sequence[str] | None,
    cluster_by: str,
    no_documents: bool,
    force: bool,
    display: Display,
) -> None:
    if output.suffix.lower() in {*tables.SUFFIXES, *tables.UNWRITTEN} - {".html"}:
        raise LadleError(
            f"A report is an .html page, not {output.suffix}. For tables or a workbook, use "
            "ladle export; for a PDF, print the page."
        )
    with claimed(output.parent, [output.name], force, values.paths_in(path)):
        lda = load(path)
        columns = values.columns(controls, lda.model_)
        lda.report(output, documents=not no_documents, by=by, controls=columns, cluster=cluster_by)
        places = results.places_of(path, REPORT)
        if output.is_file() and output.resolve() in [place.resolve() for place in places]:
            options = ReportOptions(not no_documents, by, columns, cluster_by)
            ownership.record(output, ownership.digest_of(path), options)
    printing.tell(f"Wrote {output}", display)


def export(path: Path, to: str | None, output: Path, force: bool, display: Display) -> None:
    lda = results.opened(path)
    files = exports.files_for(lda.model_, output, to)
    place, names = files[0].parent, [file.name for file in files]
    with claimed(place, names, force, [path]):
        for command in lda.export(output, to).commands:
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
    with folder.new(output, no_documents, force, values.paths_in(state)) as out:
        lda = load_mallet(state, random_state=seed, encoding=encoding)
        if not no_documents:
            lda.save(out.model)
        out.fill(lda, display, "the same command and --force")
