"""Which whole texts an input has many times."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from ladle.core.copies import MOST_COPIES, is_short
from ladle.locales import Message, listed, say
from ladle.readers.intake import Intake

_N_LISTED = 5
_LONGEST_LISTED = 60  # characters
_PASTED_FROM = 50  # bytes; people don't type so long a text alike by chance


class RepeatedTexts:
    def __init__(self, intake: Intake) -> None:
        self._excerpts, originals = intake.excerpts, intake.originals()
        self._n_copies = np.bincount(originals, minlength=len(originals))
        self._originals = originals
        often = np.flatnonzero(self._n_copies > MOST_COPIES)
        self._often: list[int] = often[np.argsort(-self._n_copies[often], kind="stable")].tolist()

    @property
    def n_duplicates(self) -> int:
        """How many answers repeat an earlier one."""
        return int(np.sum(self._n_copies == 0))

    def is_pasted(self) -> NDArray[np.bool_]:
        """Mark the later copies of each long text that is there more than a few times."""
        long = [row for row in self._often if len(self._excerpts[row].encode()) >= _PASTED_FROM]
        return np.asarray(np.isin(self._originals, long) & (self._n_copies == 0))

    def notes(self) -> list[Message]:
        rows = [row for row in self._often if not is_short(self._excerpts[row])]
        texts = [
            say('"{text}" ({n:,} times)', text=self._excerpts[row][:120], n=self._n_copies[row])
            for row in rows[:_N_LISTED]
        ]
        note = say(
            "some texts are there many times: {texts}; every copy is counted, but at most "
            "{most} shape the topics",
            texts=listed([*texts, *rows[_N_LISTED:]], _N_LISTED),  # the rest are only counted
            most=MOST_COPIES,
        )
        return [note] if texts else []


def commonest_texts(texts: Iterable[str], least: int = 1) -> dict[str, int]:
    short = Counter(text for text in texts if 0 < len(text) <= _LONGEST_LISTED)
    return {text: n for text, n in short.most_common(_N_LISTED) if n >= least}
