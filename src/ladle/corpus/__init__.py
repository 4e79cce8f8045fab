"""Documents as word ids, and aligning new ones with a vocabulary."""

from ladle.corpus.corpus import Corpus

__all__ = ["Corpus"]
