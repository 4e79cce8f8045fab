"""The number of topics for a fit that is given none. It is enough to be read on two levels."""

import numpy as np

from ladle.core.tokens import Tokens

AUTO = "auto"
_MOST = 100  # that a person will read
_TOKENS_A_TEXT = 60  # a longer text counts as several
_LEAST_TOKENS_A_TOPIC = 150  # with fewer, the verdict is doubtful
_LEAST_DOCUMENTS_A_TOPIC = 3


def enough_topics(corpus: Tokens, n_named: int = 0) -> int:
    """Return twice the cube root of the number of texts. At least a third of that stay free."""
    n_documents, n_tokens = int(np.count_nonzero(np.diff(corpus.offsets))), len(corpus.words)
    wanted: int = round(2 * max(n_documents, n_tokens / _TOKENS_A_TEXT) ** (1 / 3))
    borne = min(n_tokens // _LEAST_TOKENS_A_TOPIC, n_documents // _LEAST_DOCUMENTS_A_TOPIC)
    n_topics = max(2, min(wanted, borne, _MOST))
    return max(n_topics, n_named + -(-n_topics // 3))
