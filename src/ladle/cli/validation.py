"""The commands with which people check a model: against codes, by a quiz, and by reading."""

from collections.abc import Sequence
from pathlib import Path

from ladle.cli import printing
from ladle.cli.options import Display
from ladle.errors import LadleError
from ladle.evaluate.agreement import with_given_codes
from ladle.evaluate.similar import row_of
from ladle.operations.inference import Reader
from ladle.report import quiz as quiz_page
from ladle.runs import results
from ladle.runs.locks import claimed


def agree(path: Path, n_themes: int | None, codes: str, display: Display) -> None:
    found = with_given_codes(results.opened(path, n_themes), codes)
    assert found.by_code is not None
    table = found.table.rename(columns=str).reset_index()
    if display.json:
        tables = {"table": table, "by_code": found.by_code.reset_index()}
        printing.print_json(vars(found) | {n: printing.records(t) for n, t in tables.items()})
        return
    table.insert(1, "its topic", [found.matches.get(code, "") for code in table["code"]])
    printing.print_table(table.join(found.by_code[["recall", "precision"]], on="code"))
    printing.print_line(str(found))


def quiz(
    path: Path,
    n_themes: int | None,
    output: Path | None,
    answers: Sequence[Path],
    language: str | None,
    force: bool,
    display: Display,
) -> None:
    if (output is None) == (not answers):
        raise LadleError("Give -o quiz.html to write a quiz, or --score and the files of answers.")
    if output is not None:
        with claimed(output.parent, [output.name], force, [path] if path.exists() else []):
            quiz_page.write(results.opened(path, n_themes), output, language)
        printing.tell_written([output], display)
        return
    scores = quiz_page.score(results.opened(path, n_themes), answers)
    if display.json:
        tables = {name: printing.records(getattr(scores, name)) for name in ("table", "overall")}
        printing.print_json(vars(scores) | tables)
        return
    printing.print_table(scores.table)
    for line in scores.sentence.splitlines():
        printing.print_line(line)


def similar(
    path: Path,
    n_themes: int | None,
    id: str | None,
    text: str | None,
    n: int,
    vectors: Path | None,
    encoder: str | None,
    display: Display,
) -> None:
    if (id is None) == (text is None):
        raise LadleError("Give either --id or --text.")
    model = results.opened(path, n_themes, on_disk=True)
    if id is not None and row_of(model.require_documents().corpus, id) is None:
        raise LadleError("No document has the id {id!r}.", id=id)
    table = Reader(model, encoder=encoder).similar([text] if id is None else id, n, vectors)
    if display.json:
        printing.print_json(printing.records(table))
    else:
        printing.print_table(table)
