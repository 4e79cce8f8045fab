"""Suggests names: from the texts' phrases, from a server, or from an assistant's pasted reply."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from ladle.errors import LadleError
from ladle.evaluate import columns
from ladle.evaluate.tables import Table
from ladle.locales import Message, say
from ladle.model import Model
from ladle.model.coarser import as_read
from ladle.model.outline import POOR_FIT_BELOW
from ladle.outline import question
from ladle.outline.chat import TIMEOUT, Server
from ladle.outline.excerpts import excerpts_of
from ladle.outline.labelling import with_phrases
from ladle.outline.name_fit import NameChecker
from ladle.outline.themes import name_of, with_tree
from ladle.readers.decoding import TextFile
from ladle.storage.atomic import replacing

Change = Callable[[Model], Model]
Consent = Callable[[Message, str], None]  # is told where texts go and shown them; raises to refuse


def prepared(
    model: Model,
    consent: Consent,
    server: Any = None,
    chat_model: Any = None,
    answer: Any = None,
    timeout: Any = TIMEOUT,
) -> Change:
    """Get the names, which can take long. Return what puts them into the model."""
    excerpts_of(model.finest)
    if server is not None and answer is not None:
        raise LadleError("Give {option[server]} or {option[answer]}, and not both.")
    if server is not None:
        client = Server(server, chat_model, timeout)
        asked = question.single_questions(model)
        if not client.is_local:
            consent(leaving(client.address, len(asked)), "\n".join(asked.values()))
        replies = client.replies(asked)
    elif answer is not None:
        replies = question.pasted(model, _read(answer))
    elif chat_model is not None:
        raise LadleError("{option[model]} names a server's model. Give {option[server]} too.")
    else:
        return lambda own: as_read(with_phrases(with_tree(own)))
    return lambda own: question.with_replies(own, replies, str(chat_model or ""))


def leaving(address: str, n: int) -> Message:
    return say(
        "{address} is another machine. It would be sent {n} questions, each with the top words "
        "of a topic or theme, its neighbours' names, and quotes from up to four texts.",
        address=address,
        n=n,
    )


def _read(answer: Any) -> str:
    if not isinstance(answer, str | os.PathLike):
        raise LadleError("{option[answer]} must be a file, or the text of a reply.")
    if isinstance(answer, str) and ("{" in answer or "\n" in answer):
        size, path = len(answer), None
    elif (path := Path(answer).expanduser()).is_file():
        size = path.stat().st_size
    else:
        raise LadleError("There is no file {path} with a reply.", path=path)
    if size > question.MOST_REPLY_BYTES:
        raise LadleError("A reply can have at most {n} MB.", n=question.MOST_REPLY_BYTES // 10**6)
    return "".join(TextFile(path)) if path else str(answer)


def write_question(model: Model, path: str | os.PathLike[str]) -> None:
    text = question.whole_question(model)
    with replacing(path) as file:
        file.write(text.encode())


def name_table(model: Model) -> Table:
    """List the names of the topics and of the default themes, with how well each fits."""
    subjects, model = question.subjects_of(model), with_tree(model)
    typed = [question.typed_for(model, each) for each in subjects]
    labels = [model.outline.label(each.topics) for each in subjects]
    called = {
        each.topics: name or name_of(model, each.topics)
        for each, name in zip(subjects, typed, strict=True)
    }
    fits = pd.Series(NameChecker(model).fits(called).values())

    def numbers(kind: str) -> Any:
        return pd.array([each.number if each.kind == kind else None for each in subjects], "Int64")

    sources = [
        "typed" if name else label.source if label else "top words"
        for name, label in zip(typed, labels, strict=True)
    ]
    found = {
        columns.TOPIC: numbers("topic"),
        columns.THEME: numbers("theme"),
        columns.NAME: list(called.values()),
        columns.DESCRIPTION: [label.description if label else "" for label in labels],
        columns.FIT: fits,
        columns.POOR_FIT: fits < POOR_FIT_BELOW,
        columns.NAMED_BY: sources,
    }
    return Table(say("Names"), found)
