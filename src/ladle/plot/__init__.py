"""Matplotlib figures for notebooks and papers. Each function returns a `Figure`."""

from ladle.plot.figures import choice, effects, prevalence, top_words, trace, trends, word_cloud

__all__ = ["choice", "effects", "prevalence", "top_words", "trace", "trends", "word_cloud"]
