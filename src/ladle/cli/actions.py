"""What each command does."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np

from ladle import report as page
from ladle.cli import demo as demo_data
from ladle.cli import folder, new_input, printing, values
from ladle.cli.options import Fitting, Reading, Showing, Words
from ladle.cluster import reading as cluster_reading
from ladle.cluster.connection import connect
from ladle.corpus import Corpus, building
from ladle.errors import LadleError
from ladle.evaluate.diagnostics import diagnostics
from ladle.evaluate.perplexity import held_out_score
from ladle.evaluate.topics import topic_table
from ladle.memory import pieces
from ladle.model import N_AVERAGED
from ladle.sampling import training
from ladle.sampling.inference import Inference
from ladle.sampling.threads import count_threads
from ladle.storage import mallet, model_file, tables
from ladle.storage.names import read_names, renamed


def _client(address: str | None, jobs: int) -> AbstractContextManager[Any]:
    count_threads(jobs)
    return nullcontext() if address is None else connect(address, jobs)


def _read(inputs: Sequence[str], reading: Reading, words: Words, client: Any = None) -> Corpus:
    arguments = inputs, values.read_options(reading), reading.split, values.text_options(words)
    return building.read(*arguments) if client is None else cluster_reading.read(client, *arguments)


def _train(
    read: Callable[[Any], Corpus],
    k: int,
    output: Path,
    fitting: Fitting,
    cluster: str | None,
    no_documents: bool,
    force: bool,
    showing: Showing,
) -> None:
    given = values.fit_options(fitting)
    priors = given["doc_topic_prior"], given["topic_word_prior"]
    settings = training.check_settings(
        k, *priors, given["max_iter"], N_AVERAGED, given["tol"], given["partitions"], fitting.seed
    )
    with folder.claimed(output, folder.EVERYTHING, force), _client(cluster, fitting.jobs) as client:
        corpus = read(client)
        corpus._cut = None  # no other model will want these texts
        printing.tell_reading(corpus.summary(), showing)
        start = training.fresh(corpus, k, *priors, settings)
        folder.train_into(output / folder.MODEL, start, client, fitting.jobs, no_documents, showing)


def train(inputs: Sequence[str], reading: Reading, words: Words, *rest: Any) -> None:
    _train(lambda client: _read(inputs, reading, words, client), *rest)


def demo(k: int | None, output: Path | None, *rest: Any) -> None:
    k = demo_data.N_TOPICS if k is None else k
    _train(lambda _: demo_data.speeches(), k, output or demo_data.fresh_folder(), *rest)


def inspect(inputs: Sequence[str], reading: Reading, words: Words, showing: Showing) -> None:
    summary = _read(inputs, reading, words).summary()
    (printing.print_json if showing.json else printing.print_reading)(summary)


def topics(
    path: Path,
    rename: Sequence[str],
    names: Path | None,
    n_words: int,
    relevance: float,
    showing: Showing,
) -> None:
    given = (read_names(names) if names else {}) | values.renamings(rename)
    model = renamed(model_file.load(path), given)
    table = topic_table(model, n_words, relevance)
    if given:
        folder.refresh_names(path, model)
    printing.print_topics(table, showing, bool(model.names))


def infer(
    path: Path,
    inputs: Sequence[str],
    output: Path,
    reading: Reading,
    jobs: int,
    force: bool,
    showing: Showing,
) -> None:
    with folder.claimed(output.parent, [output.name], force):
        model = model_file.load(path, spool=True)
        inference = Inference(model)

        def rows() -> Iterator[tables.Columns]:
            carried: list[str] | None = None
            late: set[str] = set()
            for corpus in new_input.parts(inputs, reading, model, showing):
                carried = list(corpus.metadata.columns) if carried is None else carried
                late.update(set(corpus.metadata.columns) - set(carried))
                for part, mixes in pieces(inference.mixes(corpus, jobs)):
                    yield tables.document_rows(corpus, part, mixes, carried)
            if late:
                printing.tell(
                    "Warning: these columns first appear far into the input, "
                    f"and are left out: {', '.join(sorted(late))}"
                )

        tables.write_csv(output, rows())
    printing.tell(f"Wrote {output}", showing)


def evaluate(
    path: Path, inputs: Sequence[str], reading: Reading, jobs: int, showing: Showing
) -> None:
    model = model_file.load(path)
    held_out = {}
    if inputs:
        score = held_out_score(model, new_input.read(inputs, reading, model, showing), jobs)
        held_out = {"perplexity": float(np.exp(-score)), "score": score}
    table = diagnostics(model)
    if showing.json:
        printing.print_json({"diagnostics": printing.records(table), **held_out})
        return
    printing.print_table(table)
    if held_out:
        printing.say(f"Perplexity: {held_out['perplexity']:.1f}")


def choose(
    inputs: Sequence[str],
    k: str,
    seeds: int,
    reading: Reading,
    words: Words,
    fitting: Fitting,
    showing: Showing,
) -> None:
    from ladle.evaluate import choice

    candidates, given = values.numbers(k, "-k"), values.fit_options(fitting)
    corpus = _read(inputs, reading, words)
    printing.tell_reading(corpus.summary(), showing)
    found = choice.choose(
        corpus, candidates, n_seeds=seeds, n_jobs=fitting.jobs, verbose=not showing.quiet, **given
    )
    if showing.json:
        printing.print_json(vars(found) | {"table": printing.records(found.table)})
    else:
        printing.print_table(found.table)
        printing.say(f"Recommended: {found.best}. {found.reason}")


def resume(
    path: Path,
    sweeps: int | None,
    add: Sequence[str],
    reading: Reading,
    jobs: int,
    cluster: str | None,
    no_documents: bool,
    showing: Showing,
) -> None:
    model = model_file.load(path, spool=cluster is not None)
    model.require_documents("going on")
    if model.run.finished and sweeps is None and not add:
        printing.tell("This run has finished. To sample more, give --sweeps.", showing)
    with (
        folder.claimed(path.parent, folder.EVERYTHING, force=True),
        _client(cluster, jobs) as client,
    ):
        added = new_input.read(add, reading, model, showing, grow=True) if add else None
        folder.train_into(
            path,
            training.continued(model, sweeps, added, jobs),
            client,
            jobs,
            no_documents,
            showing,
        )


def report(path: Path, output: Path, no_documents: bool, force: bool, showing: Showing) -> None:
    with folder.claimed(output.parent, [output.name], force):
        page.write(model_file.load(path), output, not no_documents)
    printing.tell(f"Wrote {output}", showing)


def export(path: Path, to: str, output: Path, force: bool, showing: Showing) -> None:
    if to.lower() not in ("csv", "mallet"):
        raise LadleError(f"--to takes csv or mallet, not {to!r}.")
    model = model_file.load(path)
    if to.lower() == "csv":
        names = ["topic_word.csv", "doc_topic.csv"][: 1 if model.documents is None else 2]
        with folder.claimed(output, names, force):
            for name, write in zip(
                names, (tables.write_topic_word, tables.write_documents), strict=False
            ):
                write(output / name, model)
    else:
        names = ["state.gz", "input.txt"]
        if output.suffix == ".gz":
            output, names = output.parent, [output.name, f"{output.stem}.input.txt"]
        with folder.claimed(output, names, force):
            for command in mallet.write_state(model, output / names[0], output / names[1]):
                printing.say(command)
    printing.tell(f"Wrote {' and '.join(names)} in {output}", showing)


def import_state(
    state: Path,
    output: Path,
    seed: int,
    encoding: str | None,
    no_documents: bool,
    force: bool,
    showing: Showing,
) -> None:
    with folder.claimed(output, folder.EVERYTHING, force):
        folder.train_into(
            output / folder.MODEL,
            mallet.read_state(state, seed, encoding),
            None,
            -1,
            no_documents,
            showing,
        )
