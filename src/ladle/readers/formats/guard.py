"""Says what a text file seems to be, when its lines don't look like one document each."""

import re
import statistics
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from ladle.errors import LadleError
from ladle.locales import Message, listed, say
from ladle.options.reading import ReadOptions
from ladle.readers.formats.header import is_name
from ladle.readers.formats.text_column import count_words
from ladle.text.characters import HAN

_TAG = re.compile(r"</?[A-Za-z!?][^<>]*>")
_STRUCTURE = re.compile(r"""\s*+(?:["'][^"']{1,60}["']\s*:|[\[\]{}(),;\s]+$)""")
_OBJECT = re.compile(r"""[^{]{0,80}\{\s*u?["'][\w.-]{1,60}["']\s*:.*\}[\],;]?$""")
_LABEL = re.compile(
    r"\s*(?:- +)?(%\w|[A-Z][A-Z0-9]{1,3}(?=\s+-|\t|  | [^a-z])|[【\[{<][\w /-]{1,25}[】\]}>]"
    r"|[^\W\d][\w ()/-]{0,25}(?=[:\uff1a=]))"
)
_PUBMED_ENDING = re.compile(r"PMID: \d+")
_CHAT = re.compile(
    r"\W{0,2}\d{1,4}[./-]\d\d?[./-]\d{1,4},? \d\d?:\d\d\S* ?(?:[APap]\.?[Mm]\.?)?\]?"
)
_SENTENCE_END = re.compile(r"[.!?][\"'\u201d\u2019)]?(?:\s|$)")
_CLOSED = re.compile(r"[.!?\u3002\uff01\uff1f\u2026][\"'\u201d\u2019)\u300d]?$")
_HAN = re.compile(f"[{HAN}]")
_WIDEST_PAGE = 132  # characters


def require_documents(lines: Sequence[str], name: str) -> None:
    """Raise unless these first lines of a file could each be a document."""
    if problem := _other_kind([line.rstrip() for line in lines if line.strip()]):
        raise LadleError(
            "{name} seems to be {problem}. If each line really is a document, give "
            "{option[format='lines']}.",
            name=name,
            problem=problem,
        )


def _other_kind(lines: list[str]) -> Message | None:
    if not lines:
        return None
    if lines[0].startswith("1. ") and any(map(_PUBMED_ENDING.match, lines)):
        return say("PubMed's Abstract or Summary export. In PubMed, save it with the format PubMed")
    if _is_markup(lines):
        return say("markup. Name it .html or .xml, or export its texts as CSV")
    if any(line.startswith("\\documentclass") for line in lines[:30]):
        return say("LaTeX. Give its PDF, or its plain text")
    n_structured = sum(bool(_STRUCTURE.match(line) or _OBJECT.match(line)) for line in lines)
    if len(lines) > 2 and 2 * n_structured > len(lines):
        return say(
            "JSON with something around it, or other code. Save the data alone as JSON or CSV"
        )
    if labels := _record_labels(lines):
        return say(
            "records with a field on each line ({labels}). Export them as CSV or Excel; or, if "
            "they are papers, as RIS or BibTeX",
            labels=listed(labels[:5]),
        )
    if _is_chat(lines):
        return say(
            "a chat log. Save it as a table, with columns for the time, the sender and the text"
        )
    return None


def _is_markup(lines: list[str]) -> bool:
    """Tell lines of nothing but tags from posts that have a few tags in them."""
    tagged = [line for line in lines if line.lstrip().startswith("<") and _TAG.search(line)]
    n_bare = sum(not _TAG.sub("", line).strip() for line in tagged)
    is_one_line = len(lines) == len(tagged) == 1 and len(_TAG.findall(lines[0])) > 10
    return is_one_line or (n_bare >= 2 and 6 * n_bare >= len(lines))


def _record_labels(lines: list[str]) -> list[str]:
    """Find labels that repeat in the same order, some with only a word or two after them."""
    found = [(match[1], line[match.end() :]) for line in lines if (match := _LABEL.match(line))]
    counts = Counter(label for label, _ in found)
    most = max(counts.values(), default=0)
    usual = [label for label, n in counts.items() if n >= max(2, most / 5)]
    fields = [(label, value) for label, value in found if label in usual]
    # Two labels may be two speakers, unless they are such as Title and Abstract.
    are_names = all(is_name(label.strip("【】[]"), ReadOptions()) for label in usual)
    if len(usual) < (2 if are_names else 3) or 3 * len(fields) < len(lines):
        return []
    steps = Counter((a, b) for (a, _), (b, _) in pairwise(fields) if a != b)
    n_usual_steps = sum(
        max((n for (first, _), n in steps.items() if first == label), default=0) for label in usual
    )
    shortest = min(
        statistics.median(count_words(value) for label, value in fields if label == wanted)
        for wanted in usual
    )
    is_cycle = steps.total() > len(usual) and n_usual_steps >= 0.75 * steps.total()
    return usual if is_cycle and (are_names or shortest <= 3) else []


def _is_chat(lines: list[str]) -> bool:
    senders = [
        line[time.end() :].partition(":")[0]
        for line in lines
        if (time := _CHAT.match(line)) and ": " in line[time.end() : time.end() + 40]
    ]
    return len(senders) >= max(3, len(lines) / 2) and 2 * len(set(senders)) <= len(senders)


def is_wrapped(lines: Sequence[str]) -> bool:
    """Tell whether sentences run on from line to line, because each line was broken at a margin."""
    stripped = [line.rstrip() for line in lines]
    pairs = [(line, after.lstrip()) for line, after in pairwise(stripped) if line and after]
    if len(pairs) < 3:
        return False
    margin = sorted(len(line) for line, _ in pairs)[len(pairs) * 9 // 10]
    if margin > _WIDEST_PAGE:
        return False
    text, open_ended = "\n".join(stripped), [pair for pair in pairs if not _CLOSED.search(pair[0])]
    # Titles can be of like length too, but they have few full stops, or no capitals.
    if 2 * len(_HAN.findall(text)) > len(text):
        has_sentences = 4 * text.count("\u3002") >= len(pairs)
        n_running = sum(len(line) >= margin - 2 for line, _ in open_ended)
    else:
        has_sentences = 8 * len(_SENTENCE_END.findall(text)) >= len(pairs) and not text.islower()
        n_running = sum(
            len(line) + len(after.split()[0]) >= 0.85 * margin and after[0].islower()
            for line, after in open_ended
        )
    return has_sentences and n_running >= max(3, 0.4 * len(pairs))
