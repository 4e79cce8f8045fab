"""The jobs that write a model and its results into a folder.

To follow one, use `progress.listening`. To stop one and keep its work, use `signals.cancelled_by`.
"""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from ladle.core.options import FitOptions
from ladle.corpus import Corpus
from ladle.corpus.variables import find_columns
from ladle.corpus.vectors import as_table, check_rows
from ladle.errors import LadleError, LadleWarning
from ladle.estimator import LDA, load, load_mallet, side_input
from ladle.evaluate.matching import changed_topics
from ladle.model import Model
from ladle.report import exports
from ladle.report.room import require_room
from ladle.runs import folder, results
from ladle.runs.claims import claimed
from ladle.runs.folder import Outcome
from ladle.runs.new_input import NewInput
from ladle.runtime.memory import pieces
from ladle.runtime.platforms import quoted
from ladle.runtime.progress import activity, note
from ladle.runtime.threads import count_threads
from ladle.sampling.cluster.connection import connect
from ladle.storage import tables
from ladle.training.freezing import check_freezing
from ladle.training.starting import Recipe, check_earlier


@dataclass(frozen=True)
class Resources:
    """Where to sample. It never changes a result."""

    n_jobs: int = -1
    cluster: str | None = None

    def client(self) -> AbstractContextManager[Any]:
        count_threads(self.n_jobs)
        return nullcontext() if self.cluster is None else connect(self.cluster, self.n_jobs)


@dataclass(frozen=True)
class Destination:
    path: Path
    no_documents: bool = False
    force: bool = False
    inputs: Sequence[Path] = ()  # which are never overwritten

    def claimed(self) -> AbstractContextManager[folder.Folder]:
        return folder.new(self.path, self.no_documents, self.force, self.inputs)


def train(
    read: Callable[[Any], Corpus],
    n_topics: int | None,
    options: FitOptions,
    to: Destination,
    resources: Resources,
    keywords: Path | None = None,
    start: Path | None = None,
    encoder: str | None = None,
    vectors: Path | None = None,
    labels: str | None = None,
    covariates: Sequence[str] = (),
) -> Outcome:
    """`read` gets the cluster's client, or None. It is called once all else has been checked."""
    earlier = None if start is None else load(start, on_disk=True).model_
    if n_topics is None:
        if earlier is None:
            raise LadleError("Give the number of topics, as in -k 20.")
        n_topics = earlier.n_topics
    recipe = Recipe(n_topics, options, keywords)
    if earlier is not None:
        check_earlier(earlier, recipe, labels is not None)
    with to.claimed() as out, resources.client() as client:
        side_input(encoder, vectors, labels, covariates)
        corpus = read(client)
        columns = find_columns(covariates, corpus)
        if not recipe.codebooks:
            corpus.cut = None  # only keywords need the cut texts, so free their memory
        # On a cluster, the model's rows for documents stay on disk.
        sizes = len(corpus), len(corpus.words), corpus.n_words, n_topics
        require_room(*sizes, is_trained=client is not None)
        lda = LDA(n_topics, keywords=keywords, encoder=encoder, **vars(options))
        lda.set_params(n_jobs=resources.n_jobs, client=client, checkpoint=out.checkpoint)
        outcome = out.train(
            partial(
                lda.fit, corpus, start=start, vectors=vectors, labels=labels, covariates=columns
            )
        )
    if earlier is not None and not changed_topics(earlier, lda.model_):
        note("No topic changed much: each kept 7 or more of its 10 top words.")
    return outcome


def resume(
    path: Path,
    n_sweeps: int | None,
    read_more: Callable[[Model], Corpus] | None,
    resources: Resources,
    no_documents: bool = False,
    inputs: Sequence[Path] = (),
    vectors: Path | None = None,
    freeze: bool = False,
) -> Outcome:
    with folder.locked(path):
        lda = load(path, on_disk=resources.cluster is not None)
        model = lda.model_
        model.require_documents("resuming")
        check_freezing(freeze, read_more is not None, model)
        out = folder.beside(path, lda, no_documents, inputs)
        if model.run.finished and n_sweeps is None and read_more is None:
            note("This run has finished. To sample more, give --sweeps.")
            if no_documents and not model.withholds_documents:
                out.checkpoint.save(model)  # if writing the tables fails, a retry needs them
        with resources.client() as client:
            added = None if read_more is None else read_more(model)
            lda.set_params(n_jobs=resources.n_jobs, client=client, checkpoint=out.checkpoint)
            return out.train(partial(lda.resume, n_sweeps, added, vectors=vectors, freeze=freeze))


def refine(
    path: Path,
    edits: Mapping[str, Any],
    to: Destination,
    resources: Resources,
    names: Mapping[int, str] | None = None,
) -> Outcome:
    """`edits` are arguments of `LDA.refine`. `names` are given first, and may come alone."""
    lda = load(path, on_disk=resources.cluster is not None).rename(names or {})
    if path.parent.resolve() == to.path.resolve():
        raise LadleError("The original is never changed, so give -o another folder.")
    with to.claimed() as out, resources.client() as client:
        if names and not any(edits.values()):
            lda.save(out.model)
            return out.fill(lda, f"ladle resume {quoted(out.model)}")
        lda.set_params(n_jobs=resources.n_jobs, client=client)
        return out.train(partial(lda.refine, **edits, checkpoint=out.checkpoint))


def infer(
    path: Path,
    new: NewInput,
    output: Path,
    vectors: Path | None,
    n_jobs: int,
    force: bool,
    inputs: Sequence[Path],
) -> tuple[Model, tables.Mixed]:
    """Write the mixes of new documents. Returns the model, and the mixes of the first ones."""
    tables.format_of(output)
    with claimed(output.parent, [output.name], force, inputs):
        lda = results.opened(path, on_disk=True).set_params(n_jobs=n_jobs)
        with activity("Inferring", "documents"):
            first = next(parts := _mixed(lda, new, vectors))
            exports.write_mixes(lda.model_, output, chain([first], parts))
    return lda.model_, first


def _mixed(lda: LDA, new: NewInput, vectors: Path | None) -> Iterator[tables.Mixed]:
    carried: list[str] | None = None
    late: set[str] = set()
    table, n_read = None if vectors is None else as_table(vectors), 0
    for corpus in new.chunks(lda.model_):
        carried = list(corpus.metadata.columns) if carried is None else carried
        late.update(set(corpus.metadata.columns) - set(carried))
        first, n_read = n_read, n_read + len(corpus)
        if table is not None and len(table) < n_read:
            continue  # the rest is only counted, for the message below
        own = None if table is None else table[first:n_read]
        for part, mixes in pieces(lda.transform(corpus, vectors=own)):
            yield tables.Mixed(corpus, part, mixes)
    if table is not None:
        check_rows(table, n_read)
    if late:
        warnings.warn(
            "these columns first appear far into the input, "
            f"and are left out: {', '.join(sorted(late))}",
            LadleWarning,
            stacklevel=2,
        )


def import_state(state: Path, seed: int, encoding: str | None, to: Destination) -> Outcome:
    with to.claimed() as out:
        lda = load_mallet(state, random_state=seed, encoding=encoding)
        if not to.no_documents:
            lda.save(out.model)
        return out.fill(lda, "the same command and --force")


def add_metadata(path: Path, file: Path, on: str) -> list[str]:
    """Join a table to the model and to the results beside it. Returns the new columns."""
    with folder.locked(path):
        before = load(path)
        lda = LDA.from_model(before.model_).add_metadata(file, on)
        _replace(path, before, lda, [file], f"ladle resume {quoted(path)}")
    return list(
        lda.corpus_.metadata.columns.difference(before.corpus_.metadata.columns, sort=False)
    )


def _replace(path: Path, before: LDA, lda: LDA, inputs: Sequence[Path], cure: str) -> None:
    following = results.following(path, before, inputs)
    lda.save(path)
    results.write_all(lda, path, following, cure)


def rename(path: Path, file: Path | None, names: Mapping[int, str]) -> LDA:
    """Store the names in `file`, and then `names`, in the model and in the results beside it."""
    with folder.locked(path):
        before = load(path)
        lda = LDA.from_model(before.model_).rename(file or {}).rename(names)
        _replace(path, before, lda, [file] if file else [], "the same command")
    return lda
