"""Makes documents of a table's records: their texts, their ids and their metadata."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice

from ladle.errors import LadleError, UnclearError
from ladle.locales import message_of
from ladle.options.reading import ReadOptions
from ladle.readers.common import Document, Documents, Findings
from ladle.readers.formats import papers, surveys
from ladle.readers.formats.text_column import Record, choose_texts, examples_of, plain

QUESTION, RESPONDENT = "question", "respondent"  # the columns of separate answers
_SAMPLE = 1000


def documents(
    records: Iterable[Record], name: str, options: ReadOptions, findings: Findings
) -> Documents:
    records = surveys.without_previews(records, name, findings)
    sample = list(islice(records, _SAMPLE))
    columns = list(dict.fromkeys(chain.from_iterable(sample)))
    if not sample:
        return
    if known := papers.names_of_table(columns):
        records = papers.standard(chain(sample, records), known, name, findings, keeps_columns=True)
        sample, options = list(islice(records, _SAMPLE)), papers.in_own_names(options, known)
        columns = list(dict.fromkeys(chain.from_iterable(sample)))
    id_column = find_column(options.id, columns, name) if options.id else _match("id", columns)
    are_separate = options.separate
    if options.text:
        try:
            texts = _named(options.text, columns, name)
        except LadleError as error:
            raise UnclearError(message_of(error), "text", examples_of(sample, columns)) from None
    elif options.usual_text and all(_match(text, columns) for text in options.usual_text):
        texts = _named(options.usual_text, columns, name)
        are_separate |= options.usual_separate
    else:
        others = [column for column in columns if column != id_column] or columns
        texts = choose_texts(sample, others, name, are_separate)
    findings.text_columns += texts
    spellings = {plain(column): column for column in [*texts, id_column] if column}
    taken = {*texts, id_column}
    usual, abstracts = set(columns), [text for text in texts if plain(text) == "abstract"]
    for row, record in enumerate(chain(sample, records)):
        fields = record
        if not usual.issuperset(record):
            fields = {spellings.get(plain(key), key): value for key, value in record.items()}
        for column in abstracts:
            fields = fields | {column: papers.without_notice(fields.get(column, ""))}
        given_id = None if id_column is None else fields.get(id_column, "").strip()
        metadata = {k: v.strip() for k, v in fields.items() if k not in taken}
        if are_separate:
            answers = {question: fields.get(question, "") for question in texts}
            yield from _separate_answers(answers, given_id, row, metadata)
        else:
            yield Document("\n".join(filter(None, map(fields.get, texts))), given_id, metadata)


def _separate_answers(
    answers: Record, given_id: str | None, row: int, metadata: Record
) -> Documents:
    """Yield a row's answers. A respondent is known by the row's id, or else by its number."""
    # The table's own columns of these names make way, as in documents.csv.
    own = {
        f"{k}_input" if plain(k) in (QUESTION, RESPONDENT) else k: v for k, v in metadata.items()
    }
    for number, (question, answer) in enumerate(answers.items(), 1):
        fields = {QUESTION: question, RESPONDENT: given_id or str(row)} | own
        yield Document(answer, f"{given_id}/{number}" if given_id else None, fields)


def _match(wanted: str, columns: Sequence[str]) -> str | None:
    if wanted in columns:
        return wanted
    return next((column for column in columns if plain(column) == plain(wanted)), None)


def find_column(wanted: str, columns: Sequence[str], name: str) -> str:
    if (found := _match(wanted, columns)) is None:
        listed = ", ".join(column[:60] for column in columns[:100]) or "none"
        raise LadleError(
            "{name} has no column {wanted!r}. Its columns are: {listed}.",
            name=name,
            wanted=wanted,
            listed=listed,
        )
    return found


def _named(wanted: Sequence[str], columns: Sequence[str], name: str) -> list[str]:
    """Find these columns. A comma separates names, unless it is part of one."""
    names = chain.from_iterable([n] if _match(n, columns) else n.split(",") for n in wanted)
    return [find_column(column, columns, name) for column in names]
