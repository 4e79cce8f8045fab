"""Results go to stdout, progress and warnings to stderr. Users' text never steers the terminal."""

import json
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ladle.cli.options import Display

if TYPE_CHECKING:
    import pandas as pd

    from ladle.evaluate.verdict import Verdict
    from ladle.runs.new_input import Tally

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_MOST_LISTED = 20


def safe(value: object) -> str:
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], str(value))


def say(message: str) -> None:
    print(safe(message))


def tell(message: str, display: Display | None = None) -> None:
    """With `display`, the message is progress, which --quiet hides."""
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


def records(table: "pd.DataFrame") -> list[Any]:
    return list(table.astype(object).where(table.notna(), None).to_dict("records"))


def print_table(table: "pd.DataFrame") -> None:
    def cell(name: object, value: Any) -> Text:
        if value is None or value != value:  # missing
            return Text("")
        if isinstance(value, float) and name == "share":
            value = f"{value:.1%}"
        elif isinstance(value, float):
            value = f"{value:.1f}" if abs(value) >= 100 else f"{value:.3f}"
        return Text(safe(" ".join(value) if isinstance(value, list) else value))

    shown = Table(box=None, pad_edge=False)
    for name in table:
        shown.add_column(
            Text(safe(name)),
            justify="right" if table[name].dtype.kind in "if" else "left",
            overflow="fold",
        )
    for row in table.to_dict("records"):
        shown.add_row(*(cell(name, value) for name, value in row.items()))
    Console(width=None if sys.stdout.isatty() else 400).print(shown)


def print_topics(topics: "pd.DataFrame", display: Display, named: bool) -> None:
    if display.json:
        print_json(records(topics))
    else:
        print_table(topics if named else topics.drop(columns="name"))


def print_diagnostics(table: "pd.DataFrame") -> None:
    """With one figure for how well a topic comes back. The others are in the JSON."""
    from ladle.evaluate.coherence import usable_c_v
    from ladle.evaluate.recurrence import as_figure, level_of

    shown = table.drop(columns=["support", "recurs", "overlap"], errors="ignore")
    shown["c_v"] = usable_c_v(table["c_v"], table["npmi"])
    shown["reliability"] = table["reliability"].map(
        lambda r: f"{as_figure(r)} {level_of(r)}", "ignore"
    )
    print_table(shown.dropna(axis="columns", how="all"))
    if table["reliability"].notna().any():
        say("Reliability, from 0 to 1, is how well a topic comes back under another seed.")


def print_verdict(verdict: "Verdict", write: Callable[[str], None]) -> None:
    write(f"Verdict: {verdict.grade}.")
    for reason in verdict.reasons:
        write(f"- {reason}")


def tell_verdict(verdict: "Verdict", display: Display) -> None:
    """--quiet hides only good news."""
    if verdict.grade != "sound" or not display.quiet:
        print_verdict(verdict, tell)


def _left_out(summary: Mapping[str, Any]) -> Iterator[str]:
    skipped = [
        f"Skipped {entry['file']}: {entry['reason']}" for entry in summary.get("skipped", ())
    ]
    notes = [f"Note: {note}" for note in summary.get("notes", ())]
    yield from skipped
    yield from notes[:_MOST_LISTED]
    if len(notes) > _MOST_LISTED:
        yield f"And {len(notes) - _MOST_LISTED:,} more notes; ladle inspect --json lists them all."


def tell_left_out(summary: Mapping[str, Any]) -> None:
    for line in _left_out(summary):
        tell(line)


def tell_reading(summary: Mapping[str, Any], display: Display) -> None:
    how = [
        f"{name.replace('_', ' ')} {summary[name]}"
        for name in ("format", "encoding", "text_column", "language")
        if summary[name]
    ]
    odd = {"empty": "empty", "duplicates": "duplicated", "blank_rows": "blank rows skipped"}
    counts = "".join(
        f", {summary[name]:,} {label}" for name, label in odd.items() if summary.get(name)
    )
    tell(f"Read {summary['documents']:,} documents{counts} ({', '.join(how)}).", display)
    tell(f"Kept {summary['tokens']:,} tokens of {summary['vocabulary']:,} words.", display)
    tell_left_out(summary)


def tell_new_input(tally: "Tally", display: Display) -> None:
    findings, n_documents, n_known, n_unknown = tally
    tell_left_out(vars(findings))
    columns = ", ".join(dict.fromkeys(findings.text_columns))
    column = f" (text column {columns})" if columns else ""
    blank = f", and {findings.blank_rows:,} blank rows" if findings.blank_rows else ""
    if n_documents:
        tell(
            f"Read {n_documents:,} documents{column} with {n_known:,} known tokens; "
            f"skipped {n_unknown:,} unknown ones{blank}.",
            display,
        )


def print_reading(summary: Mapping[str, Any]) -> None:
    sample = summary.get("sample", {})
    lines = {
        "Format": summary["format"],
        "Encoding": summary["encoding"],
        "Text column": summary["text_column"],
        "Language": summary["language"],
        "Rows read": summary["rows"],
        "Blank rows": summary["blank_rows"],
        **{name.title(): summary[name] for name in ("documents", "empty", "duplicates")},
        "Placeholders": "; ".join(
            f"{text} ({n:,} times)" for text, n in summary.get("placeholders", {}).items()
        ),
        **{name.title(): summary[name] for name in ("tokens", "vocabulary")},
        "Words kept": " ".join(summary["top_words"]),
        "Words removed": " ".join(summary.get("removed_words", ())),
        "Sample before": sample.get("before"),
        "Sample after": " ".join(sample.get("after", ())),
    }
    for name, value in lines.items():
        if value or value == 0:
            say(f"{name:<15}{value:,}" if isinstance(value, int) else f"{name:<15}{value}")
    for line in _left_out(summary):
        say(line)
