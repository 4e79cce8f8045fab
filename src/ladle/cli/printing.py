"""Results go to stdout, progress and warnings to stderr. Users' text never steers the terminal."""

import json
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import rich.table
from rich.console import Console
from rich.text import Text

from ladle.cli.options import Display
from ladle.locales import NOTHING, Message

if TYPE_CHECKING:
    import pandas as pd

    from ladle.evaluate.tables import Table
    from ladle.evaluate.verdict import Judgement
    from ladle.runs.new_input import Tally

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_MOST_LISTED = 20


def safe(value: object) -> str:
    return _CONTROL.sub(
        lambda found: ascii(found[0])[1:-1],
        value.text() if isinstance(value, Message) else str(value),
    )


def print_line(message: str) -> None:
    print(safe(message))


def tell(message: str, display: Display | None = None) -> None:
    """Print to stderr. With `display`, the message is progress, which --quiet hides."""
    if display is None or not display.quiet:
        print(safe(message), file=sys.stderr, flush=True)


def print_json(value: Any) -> None:
    text = json.dumps(
        value, ensure_ascii="utf" not in (sys.stdout.encoding or "").lower(), indent=2
    )
    print(
        _CONTROL.sub(
            lambda found: found[0] if found[0] == "\n" else f"\\u{ord(found[0]):04x}", text
        )
    )


def tell_written(files: Sequence[Path], display: Display) -> None:
    """End a command whose whole result is in these files."""
    if display.json:
        print_json({"files": list(map(str, files))})
    tell(f"Wrote {' and '.join(map(str, files))}", display)


def records(table: "pd.DataFrame") -> list[Any]:
    return list(table.astype(object).where(table.notna(), None).to_dict("records"))


def print_table(table: "Table | pd.DataFrame") -> None:
    """Print the rows under the columns' names, which are the same as in Python and in JSON."""
    from ladle.evaluate.tables import Table

    table = table if isinstance(table, Table) else Table.of(NOTHING, table)
    shown = rich.table.Table(box=None, pad_edge=False)
    for name, cells in table.frame().items():
        justify: Any = "right" if cells.dtype.kind in "if" else "left"
        shown.add_column(Text(safe(name)), justify=justify, overflow="fold")
    for row in table.rows():
        shown.add_row(*(Text(safe(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 400).print(shown)


def print_verdict(verdict: "Judgement", write: Callable[[str], None]) -> None:
    write(f"Verdict: {verdict.grade}.")
    for reason in verdict.reasons:
        write(f"- {safe(reason)}")


def tell_verdict(verdict: "Judgement", display: Display) -> None:
    """Print the verdict to stderr. --quiet hides it only if it is sound."""
    if verdict.grade != "sound" or not display.quiet:
        print_verdict(verdict, tell)


def _left_out(summary: Mapping[str, Any]) -> Iterator[str]:
    skipped = [
        f"Skipped {entry['file']}: {safe(entry['reason'])}" for entry in summary.get("skipped", ())
    ]
    notes = [f"Note: {safe(note)}" for note in summary.get("notes", ())]
    yield from skipped
    yield from notes[:_MOST_LISTED]
    if len(notes) > _MOST_LISTED:
        yield f"And {len(notes) - _MOST_LISTED:,} more notes; ladle inspect --json lists them all."


def tell_left_out(summary: Mapping[str, Any]) -> None:
    for line in _left_out(summary):
        tell(line)


def _language(summary: Mapping[str, Any]) -> str | None:
    several = [f"{code} in {n:,}" for code, n in summary.get("languages", {}).items()]
    return " and ".join(several) or summary["language"]


def tell_reading(summary: Mapping[str, Any], display: Display) -> None:
    from ladle.corpus.base import base_of, count_wordless

    summary = {**summary, "language": _language(summary)}
    how = [
        f"{name.replace('_', ' ')} {summary[name]}"
        for name in ("format", "encoding", "text_column", "language")
        if summary[name]
    ]
    odd = {"duplicates": "duplicated", "blank_rows": "empty rows skipped"}
    counts = "".join(
        f", {summary[name]:,} {label}" for name, label in odd.items() if summary.get(name)
    )
    tell(f"Read {summary['documents']:,} documents{counts} ({', '.join(how)}).", display)
    if base := base_of(summary):
        tell(base, display)
    n_wordless = count_wordless(summary) if base else summary["empty"]
    wordless = f"; {n_wordless:,} documents have no word left" if n_wordless else ""
    tell(
        f"Kept {summary['tokens']:,} tokens of {summary['vocabulary']:,} words{wordless}.", display
    )
    tell_left_out(summary)


def tell_new_input(tally: "Tally", display: Display) -> None:
    findings, rows, n_known, n_unknown = tally
    n_documents = sum(rows)
    tell_left_out(vars(findings))
    columns = ", ".join(dict.fromkeys(findings.text_columns))
    column = f" (text column {columns})" if columns else ""
    blank = f", and {findings.blank_rows:,} empty rows" if findings.blank_rows else ""
    if n_documents:
        tell(
            f"Read {n_documents:,} documents{column} with {n_known:,} known tokens; "
            f"skipped {n_unknown:,} unknown ones{blank}.",
            display,
        )
    if rows.answered < n_documents:
        tell(rows.described(), display)


def _with_counts(texts: Mapping[str, int]) -> str:
    return "; ".join(f"{text} ({n:,})" for text, n in texts.items())


def print_reading(summary: Mapping[str, Any]) -> None:
    from ladle.corpus.base import count_wordless

    sample, no_answers = summary.get("sample", {}), summary.get("no_answers", {})
    repeated = {t: n for t, n in summary.get("placeholders", {}).items() if t not in no_answers}
    has_texts = summary["language"] is not None
    lines = {
        "Format": summary["format"],
        "Encoding": summary["encoding"],
        "Text column": summary["text_column"],
        "Language": _language(summary),
        "Rows read": summary["rows"],
        "Empty rows": f"{summary['blank_rows']:,}, skipped" if summary["blank_rows"] else None,
        "Documents": summary["documents"],
        "Blank": summary["blank"],
        "No answer": f"{summary['no_answer']:,}: {_with_counts(no_answers)}"
        if no_answers
        else summary["no_answer"]
        if has_texts
        else None,
        "Answered": summary["answered"] if has_texts else None,
        "No word left": count_wordless(summary) if has_texts else None,
        "Duplicates": summary["duplicates"],
        "Most repeated": _with_counts(repeated),
        **{name.title(): summary[name] for name in ("tokens", "vocabulary")},
        "Words kept": " ".join(summary["top_words"]),
        "Words removed": " ".join(summary.get("removed_words", ())),
        "Words pruned": " ".join(summary.get("pruned_words", ())),
        "Sample before": sample.get("before"),
        "Sample after": " ".join(sample.get("after", ())),
    }
    for name, value in lines.items():
        if value or value == 0:
            print_line(f"{name:<15}{value:,}" if isinstance(value, int) else f"{name:<15}{value}")
    for line in _left_out(summary):
        print_line(line)
