"""The jobs that write a model and its results into a folder.

To follow one, use `progress.listening`. To stop one and keep its work, use `signals.cancelled_by`.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import Any

from ladle.core.tallies import Integers
from ladle.corpus import Corpus
from ladle.corpus.vectors import as_table, check_rows
from ladle.counting.carrying import keys_of, places_of
from ladle.errors import LadleError, warn
from ladle.locales import listed, say
from ladle.model import Model
from ladle.model.coarser import changed
from ladle.operations import coding, files, training
from ladle.operations.inference import Reader
from ladle.operations.training import Addition, Fit, Trainer
from ladle.report import exports
from ladle.report.memory_use import require_room
from ladle.runs import folder, ownership, results
from ladle.runs.folder import Outcome
from ladle.runs.locks import claimed
from ladle.runs.new_input import NewInput
from ladle.runtime.progress import activity, note
from ladle.runtime.threads import count_threads
from ladle.sampling.cluster.connection import connect
from ladle.storage import model_file, tables
from ladle.storage.checkpoints import Checkpoint


@dataclass(frozen=True)
class Resources:
    """Where to sample. It never changes a result."""

    n_jobs: int = -1
    cluster: str | None = None

    @contextmanager
    def trainer(self, out: folder.Folder) -> Iterator[Trainer]:
        count_threads(self.n_jobs)
        with (
            connect(self.cluster, self.n_jobs)
            if self.cluster is not None
            else nullcontext() as client
        ):
            yield Trainer(self.n_jobs, client, Checkpoint.checked(out.checkpoint))


@dataclass(frozen=True)
class Destination:
    path: Path
    no_documents: bool = False
    force: bool = False
    inputs: Sequence[Path] = ()  # which are never overwritten

    def claimed(self) -> AbstractContextManager[folder.Folder]:
        return folder.new(self.path, self.no_documents, self.force, self.inputs)


def train(
    read: Callable[[Any], Corpus], checked: Callable[[], Fit], to: Destination, resources: Resources
) -> Outcome:
    """Fit a model. `read` gets the cluster's client or None, once the fit has been `checked`."""
    with to.claimed() as out:
        fit = checked()
        with resources.trainer(out) as trainer:
            corpus = read(trainer.client)
            if not fit.recipe.codebooks:
                corpus.cut = None  # only keywords need the cut texts, so free their memory
            # On a cluster, the model's rows for documents stay on disk.
            sizes = len(corpus), len(corpus.words), corpus.n_words, fit.n_topics_for(corpus)
            require_room(*sizes, is_trained=trainer.client is not None)
            replaced = _with_own_codes(out.path, corpus)
            return out.train(partial(fit.run, corpus, trainer, replaced=replaced))


def _with_own_codes(path: Path, corpus: Corpus) -> Model | None:
    """Return the model that a fit is about to replace, if people have worked on its codes.

    If the new corpus lacks any of the coded texts, the codes are first written to a file.
    """
    if not model_file.may_hold_codes(path):
        return None
    model = model_file.load(path, on_disk=True)
    if not (model.coding and model.coding.is_edited):
        return None
    places = places_of(keys_of(model.require_documents().corpus), keys_of(corpus))
    if (places[model.coding.rows] < 0).any():
        files = (path.with_name(f"earlier-codes-{number}.csv") for number in count(1))
        file = next(file for file in files if not file.exists())
        coding.write_coded_texts(model, file)
        warn("The earlier model's codes are kept in {file}.", file=file)
    return model


def resume(
    path: Path,
    n_sweeps: int | None,
    read_more: Callable[[Model], Corpus] | None,
    resources: Resources,
    no_documents: bool = False,
    inputs: Sequence[Path] = (),
    vectors: Path | None = None,
    freeze: bool = False,
    encoder: str | None = None,
) -> Outcome:
    with folder.locked(path):
        model = model_file.load(path, on_disk=resources.cluster is not None)
        add = Addition(freeze=freeze, encoder=encoder, vectors=vectors)
        add.check(model, read_more is not None)
        out = folder.beside(path, model, no_documents, inputs)
        if model.run.finished and n_sweeps is None and read_more is None:
            note(say("This run has finished. To sample more, give {option[n_iter]}."))
            if no_documents and not model.withholds_documents:
                out.checkpoint.save(model)  # if writing the tables fails, a retry needs them
        with resources.trainer(out) as trainer:
            add = add._replace(documents=None if read_more is None else read_more(model))
            return out.train(partial(training.resume, model, trainer, n_sweeps, add, {}))


def refine(
    path: Path,
    edits: Mapping[str, Any],
    to: Destination,
    resources: Resources,
    names: Mapping[int, str] | None = None,
) -> Outcome:
    """Refine into a new folder. `names` are given first, and may come without `edits`."""
    model = model_file.load(path, on_disk=resources.cluster is not None)
    model = files.with_names(model, names or {})
    if path.parent.resolve() == to.path.resolve():
        raise LadleError("The original is never changed, so give {option[output]} another folder.")
    with to.claimed() as out, resources.trainer(out) as trainer:
        if names and not any(edits.values()):
            files.save(model, out.path)
            return out.fill(model, results.resuming(out.path))
        return out.train(partial(training.refine, model, trainer, **edits))


def infer(
    path: Path,
    new: NewInput,
    output: Path,
    vectors: Path | None,
    n_jobs: int,
    force: bool,
    inputs: Sequence[Path],
    each_part: Callable[[tables.Mixed], object] = id,
    encoder: str | None = None,
    n_themes: int | None = None,
) -> tuple[Model, tables.Mixed]:
    """Write the mixes of new documents. Returns the model, and the mixes of the first ones.

    `each_part` is shown all of them, a part at a time.
    """
    tables.format_of(output)
    with claimed(output.parent, [output.name], force, inputs):
        reader = Reader(results.opened(path, n_themes, on_disk=True), n_jobs, encoder)
        with activity("Inferring", "documents"):
            first = next(parts := _mixed(reader, new, vectors, each_part))
            exports.write_mixes(reader.model, output, chain([first], parts))
    return reader.model, first


def _mixed(
    reader: Reader, new: NewInput, vectors: Path | None, each_part: Callable[[tables.Mixed], object]
) -> Iterator[tables.Mixed]:
    carried: list[str] | None = None
    late: set[str] = set()
    table, n_read = None if vectors is None else as_table(vectors), 0
    for corpus in new.chunks(reader.model):
        carried = list(corpus.metadata.columns) if carried is None else carried
        late.update(set(corpus.metadata.columns) - set(carried))
        first, n_read = n_read, n_read + len(corpus)
        if table is not None and len(table) < n_read:
            continue  # the rest is only counted, for the message below
        own = None if table is None else table[first:n_read]
        for part in reader.parts(corpus, own):
            each_part(part)
            yield part
    if table is not None:
        check_rows(table, n_read)
    if late:
        warn(
            "these columns first appear far into the input, and are left out: {late}",
            late=listed(sorted(late)),
        )


def import_state(state: Path, seed: int, encoding: str | None, to: Destination) -> Outcome:
    with to.claimed() as out:
        model = training.import_mallet(state, seed, encoding)
        if not to.no_documents:
            files.save(model, out.path)
        return out.fill(model, say("the same command and {option[force=True]}"))


def change(path: Path, edit: Callable[[Model], Model], inputs: Sequence[Path] = ()) -> Model:
    """Make a change that leaves the topics alone, in a model and in the results beside it."""
    with folder.locked(path):
        model = edit(before := model_file.load(path))
        following = results.following(path, before, inputs)
        files.save(model, path)
        cure = results.resuming(path) if model.documents else say("the same command")
        results.write_all(model, path, following, cure)
    return model


def draw(path: Path, n: int, seed: int | None, margin: float | None) -> tuple[Model, Integers]:
    """Draw rows to code, and store the draw. No result shows it, so none is written again."""
    with folder.locked(path):
        before, stale = model_file.load(path), results.stale_results(path)
        model, rows = coding.with_sample(before, n, seed, margin)
        following = results.following(path, before, ())
        files.save(model, path)
        for result in following:
            if result.place not in stale:
                ownership.record(result.place, ownership.digest_of(path), result.report)
    return model, rows


def store_reliability(path: Path, measured: Model) -> bool:
    """Store the refits of a model that was opened from `path`, or warn that this failed."""

    def upgraded(model: Model) -> Model:
        if model.history != measured.history or model.run.trace != measured.run.trace:
            raise LadleError("{path} has changed meanwhile.", path=path)
        run = measured.finest.run
        return changed(model, lambda own: replace(own, run=run))

    try:
        change(path, upgraded)
    except LadleError as error:
        warn("The reliability was not stored everywhere. {error}", error=error)
        return False
    return True
