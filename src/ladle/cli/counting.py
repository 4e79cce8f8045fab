"""The commands that code a sample and count the codes."""

from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from ladle.cli import printing, values
from ladle.cli.answers import claimed_for, give
from ladle.cli.options import Display
from ladle.corpus.codes import Named
from ladle.counting import counts
from ladle.counting.counts import Counts
from ladle.counting.tables import for_readers, frame_of, largest_first, table_of
from ladle.errors import LadleError
from ladle.evaluate import columns
from ladle.evaluate.language import checked_language, language_of
from ladle.evaluate.tables import Table
from ladle.locales import say
from ladle.locales.spelling import quoted
from ladle.model import Model
from ladle.operations import coding
from ladle.operations.inference import Reader
from ladle.options.groups import Question
from ladle.options.reading import ReadOptions
from ladle.runs import jobs, results
from ladle.runs.locks import claimed
from ladle.runs.new_input import NewInput
from ladle.storage import tables


def print_counts(found: Counts, display: Display) -> None:
    if display.json:
        printing.print_json(printing.records(table_of(found).frame()))
    else:
        printing.print_table(for_readers(found))
    printing.tell(table_of(found).notes)


def sample(
    path: Path,
    n: int | None,
    margin: float | None,
    seed: int | None,
    output: Path,
    language: str | None,
    force: bool,
    display: Display,
) -> None:
    tables.format_of(output)
    checked_language(language or "en")
    if n is not None and margin is not None:
        raise LadleError("Give -n or --margin, not both.")
    with claimed(output.parent, [output.name], force, [path]):
        model, rows = jobs.draw(path, 200 if n is None else n, seed, margin)
        coding.write_sample(model, rows, output, language)
    printing.tell_written([output], display)
    command = f"ladle codes {quoted(path)} {quoted(output)}"
    printing.tell(
        f"Code its {len(rows):,} rows from the top, and skip none. Then run: {command}", display
    )


def codes(
    path: Path,
    file: Path | None,
    labels: Sequence[str],
    at_random: bool,
    codebook: str | None,
    rename: Sequence[str],
    reading: ReadOptions,
    output: Path | None,
    force: bool,
    display: Display,
) -> None:
    if at_random and not (file or labels):
        raise LadleError("--at-random is said of coded rows. Give a file or --labels too.")
    if not all("=" in given for given in rename):
        raise LadleError("--rename takes an old name and a new one, such as Cost=Price.")
    names = {
        old.strip(): new.strip() or None for old, _, new in (text.partition("=") for text in rename)
    }
    read = values.paths_in(path, file, codebook)

    def changed(model: Model) -> Model:
        model = coding.with_codebook(model, codebook) if codebook else model
        if file or labels:
            model = coding.with_codes(model, file or Named(labels), at_random, labels, reading)
        return coding.with_renamed_codes(model, names) if names else model

    if output:
        tables.format_of(output)
    with claimed(output.parent, [output.name], force, read) if output else nullcontext():
        is_change = file or labels or codebook or names
        model = (
            jobs.change(path, changed, read) if is_change else results.opened(path, on_disk=True)
        )
        if output:
            coding.write_coded_texts(model, output)
            printing.tell_written([output], display)
            return
    if model.has_codes and (file or labels or names):
        print_counts(counts.overall(model), display)
    else:
        _print_codebook(model, display)


def _print_codebook(model: Model, display: Display) -> None:
    codebook = coding.codebook_of(model) or dict.fromkeys(model.code_names(), "")
    table = Table(
        say("Codebook"), {columns.CODE: [*codebook], columns.DESCRIPTION: [*codebook.values()]}
    )
    if display.json:
        printing.print_json(printing.records(table.frame()))
    elif codebook:
        printing.print_table(table)
    else:
        printing.tell("This model has no codes. Give a file of them, --labels or --codebook.")


def count(
    path: Path,
    n_themes: int | None,
    inputs: Sequence[str],
    question: Question,
    vectors: Path | None,
    encoder: str | None,
    reading: ReadOptions,
    output: Path | None,
    language: str | None,
    n_jobs: int,
    force: bool,
    display: Display,
) -> None:
    checked_language(language or "en")
    with claimed_for(output, force, path, inputs, vectors):
        model = results.opened(path, n_themes, on_disk=True)
        new = NewInput(inputs, reading, partial(printing.tell_new_input, display=display))
        found = Reader(model, n_jobs, encoder).count(
            new.read(model) if inputs else None, question, vectors
        )
        if output is None:
            print_counts(found, display)
        else:
            frame = frame_of(found, language_of(model, language))
            give(
                table_of(largest_first(found)),
                model,
                output,
                display,
                lambda plot: plot.counts(frame),
            )
