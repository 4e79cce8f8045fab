"""A workbook's headings in the reader's language."""

from collections.abc import Iterable, Iterator

from ladle.locales import Language, say
from ladle.report.workbook import MEAN_SHARE, OWN_SHARE
from ladle.storage.sheets import Sheet

_SHEETS = {
    "Topics": say("Topics"),
    "Top words": say("Top words"),
    "Top documents": say("Top documents"),
    "Documents": say("Documents"),
    "Prevalence": say("Shares by group"),
    "Methods": say("Methods"),
}
_COLUMNS = {
    "topic": say("Topic"),
    "name": say("Name"),
    "share": say("Share of all words"),
    OWN_SHARE: say("Share of this document"),
    MEAN_SHARE: say("Mean share of a document"),
    "documents led": say("Documents with it as top topic"),
    "words": say("Frequent words"),
    "coherence": say("Coherence"),
    "exclusivity": say("Exclusivity"),
    "support": say("Support"),
    "reliability": say("Reliability"),
    "rank": say("Rank"),
    "word": say("Word"),
    "probability": say("Probability"),
    "id": say("Document id"),
    "text": say("Text"),
    "tokens": say("Tokens"),
    "top_topic": say("Top topic"),
    "top_name": say("Top topic's name"),
    "top_share": say("Top topic's share"),
    "unclear": say("Unclear"),
    "suggested": say("Suggested code"),
    "by": say("Grouped by"),
    "group": say("Group"),
    "low": say("Lower bound"),
    "high": say("Upper bound"),
    "documents": say("Number of documents"),
    "independent units": say("Independent units"),
    "item": say("Item"),
}


def translated(sheets: Iterable[Sheet], language: Language, is_asked: bool) -> Iterator[Sheet]:
    """Programs read workbooks by their English names. Unless the language is asked for, the cells
    and the sheets keep those, and the translations are only displayed.
    """
    if language == "en":
        # This one name is also that of topics.csv, and doesn't say what it is a share of.
        shown = {"share": _COLUMNS["share"].en.lower()}
        yield from (sheet._replace(headings=shown, keeps_names=True) for sheet in sheets)
        return
    headings = {name: heading.text(language) for name, heading in _COLUMNS.items()}
    for sheet in sheets:
        name = _SHEETS[sheet.name].text(language) if is_asked else sheet.name
        yield sheet._replace(name=name, headings=headings, keeps_names=not is_asked)
