"""From files and texts to documents of word ids."""

from ladle.corpus.corpus import Corpus

__all__ = ["Corpus"]
