"""Matplotlib figures for notebooks and papers. Each function returns a `Figure`.

A figure is in the corpus's language, or in `language`: "en", "zh" or "zh-Hant".
"""

from ladle.errors import missing_extra

try:
    from ladle.plot.figures import effects, prevalence, top_words, trace, trends, word_cloud
    from ladle.plot.paper import choice, evolution, heat_map, intensity
except ImportError:
    raise ImportError(str(missing_extra("ladle.plot", "plot"))) from None

__all__ = [
    "choice",
    "effects",
    "evolution",
    "heat_map",
    "intensity",
    "prevalence",
    "top_words",
    "trace",
    "trends",
    "word_cloud",
]
