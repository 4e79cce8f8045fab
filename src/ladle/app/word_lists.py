"""Adds lists of words to the choices, from typed lines or from files."""

from pathlib import Path

from ladle.app import notices
from ladle.app.choices import Choices, Words
from ladle.errors import LadleError
from ladle.locales import message_of, say
from ladle.readers.lists import lines_of, words_in
from ladle.readers.synonyms import synonym_pairs
from ladle.runtime.platforms import scratch_folder
from ladle.text.chinese import dictionary_entries

LISTS = "struck", "terms", "kept", "no_answer", "synonyms"
STAND_IN = "stand_in"  # the draft of the word that synonyms count as
_LONGEST_PHRASE = 4  # words; a longer line of a stop list is a list itself


def _entries(name: str, line: str) -> list[str]:
    """Split a line. A whole text, and a line of jieba's with its frequency, stay as they are."""
    is_jiebas = name == "terms" and any(any(more) for _, *more in dictionary_entries([line]))
    if name == "no_answer" or is_jiebas:
        return [" ".join(line.split())]
    entries = words_in(line)
    if name == "struck" and any(len(entry.split()) > _LONGEST_PHRASE for entry in entries):
        return " ".join(entries).split()
    return entries


def add_lines(words: Words, name: str, lines: list[str]) -> None:
    new = [entry for line in lines if line.strip() for entry in _entries(name, line)]
    setattr(words, name, list(dict.fromkeys([*getattr(words, name), *new])))


def add_file(words: Words, name: str, path: Path) -> None:
    if name == "synonyms":
        words.synonyms |= dict(synonym_pairs(path))
    elif any(map(str.strip, lines := lines_of(path))):
        add_lines(words, name, lines)
    else:
        raise LadleError("{given} holds no {what}.", given=path.name, what=say("words"))


def add_draft(choices: Choices, name: str) -> None:
    """Move what was typed for a list into it."""
    typed = choices.drafts.pop(name, "").strip()
    if name != "synonyms":
        add_lines(choices.words, name, typed.splitlines())
    elif stand_in := choices.drafts.pop(STAND_IN, "").strip():
        if not words_in(typed):
            raise notices.FieldError(
                say("Type the words that count as {word!r}.", word=stand_in), name
            )
        choices.words.synonyms |= dict.fromkeys(words_in(typed), stand_in)
    elif typed:  # each line has its own stand-in, as in a file
        with scratch_folder() as scratch:
            (path := Path(scratch, "typed")).write_text(typed, "utf-8-sig", "replace")
            try:
                add_file(choices.words, name, path)
            except LadleError as error:
                said = message_of(error).replacing(str(path), say("Words that mean the same"))
                raise notices.FieldError(said, STAND_IN) from None


def add_all_typed(choices: Choices) -> None:
    """Add the words that were typed and not yet added, and those dropped in any version."""
    for name in LISTS:
        add_draft(choices, name)
    dropped = [word for changes in choices.changes.values() for word in changes.drop]
    choices.words.struck = list(dict.fromkeys([*choices.words.struck, *dropped]))
