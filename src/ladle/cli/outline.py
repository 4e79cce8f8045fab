"""The commands for themes and names."""

import sys
from collections.abc import Sequence
from pathlib import Path

from ladle.cli import printing, values
from ladle.cli.answers import claimed_for, give
from ladle.cli.options import Display
from ladle.errors import LadleError
from ladle.estimator import LDA
from ladle.evaluate.language import checked_language
from ladle.locales import Message, say, together
from ladle.model import Model
from ladle.operations import files, naming
from ladle.outline import labelling
from ladle.outline.chat import TIMEOUT
from ladle.outline.themes import for_readers, theme_table
from ladle.runs import jobs, results
from ladle.runs.locks import claimed


def themes(
    path: Path,
    n: int | None,
    rename: Sequence[str],
    move: Sequence[str],
    output: Path | None,
    language: str | None,
    force: bool,
    display: Display,
) -> None:
    names, moves = values.renamings(rename), values.moves(move)
    checked_language(language or "en")

    def edited(model: Model) -> Model:
        # Names come first, since a move can give the themes other numbers.
        return labelling.with_moves(labelling.with_theme_names(model, names, n), moves, n)

    with claimed_for(output, force, path):
        if names or moves:
            model, shown = files.usable(jobs.change(path, edited)), None
        else:
            model, shown = results.opened(path, on_disk=True), n
        table = theme_table(model, shown)
        give(
            table if display.json or output else for_readers(table, model),
            model,
            output,
            display,
            lambda plot: plot.themes(LDA.from_model(model), shown, language=language),
        )


def name(
    path: Path,
    server: str | None,
    chat_model: str | None,
    prompt: Path | None,
    answer: Path | None,
    send: bool,
    timeout: float | None,
    force: bool,
    display: Display,
) -> None:
    def consent(warning: Message, questions: str) -> None:
        if send:
            printing.tell(warning)
            return
        for line in questions.splitlines():
            printing.tell(line)
        if not sys.stdin.isatty():
            raise LadleError(together([warning, say("To agree, add {option[send=True]}.")]))
        printing.tell(f"{warning} They stand above. Send them? [y/N]")
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise LadleError("Nothing was sent.")

    model = results.opened(path, on_disk=True)
    if prompt is not None:
        with claimed(prompt.parent, [prompt.name], force, values.paths_in(path, answer)):
            naming.write_question(model, prompt)
        if server is None and answer is None:
            printing.tell_written([prompt], display)
            printing.tell(
                "It quotes your texts. Paste it into an assistant, save the reply, and give that "
                "file as --answer."
            )
            return
    seconds = TIMEOUT if timeout is None else timeout
    change = naming.prepared(model, consent, server, chat_model, answer, seconds)
    table = naming.name_table(jobs.change(path, change, values.paths_in(answer, prompt)))
    if display.json:
        printing.print_json(printing.records(table.frame()))
    else:
        printing.print_table(table)
        printing.tell(together(table.meanings()), display)
