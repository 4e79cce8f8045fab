"""Matplotlib figures for notebooks and papers.

Each function returns a `Figure`. `topics` are the numbers of those to draw, and `language` is "en",
"zh" or "zh-Hant", by default that of the corpus. Other arguments are as in the methods of `LDA`.
"""

from ladle.errors import missing_extra

try:
    from ladle.plot.figures import effects, prevalence, top_words, trace, trends, word_cloud
    from ladle.plot.paper import choice, counts, evolution, heat_map, intensity, themes
except ImportError:
    raise ImportError(str(missing_extra("plot"))) from None

__all__ = [
    "choice",
    "counts",
    "effects",
    "evolution",
    "heat_map",
    "intensity",
    "prevalence",
    "themes",
    "top_words",
    "trace",
    "trends",
    "word_cloud",
]
