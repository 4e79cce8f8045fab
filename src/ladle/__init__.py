"""Topic modelling by latent Dirichlet allocation, fitted with collapsed Gibbs sampling."""

from importlib import import_module
from typing import TYPE_CHECKING

from ladle.errors import LadleError
from ladle.runtime import old_modules

if TYPE_CHECKING:
    from ladle.corpus import Corpus
    from ladle.corpus.simulation import simulate
    from ladle.estimator import LDA, compare, load, load_mallet
    from ladle.evolution import evolve
    from ladle.sampling.chain import Chain
    from ladle.studies.choice import choose

__version__ = "0.2.0"
__all__ = [
    "LDA",
    "Chain",
    "Corpus",
    "LadleError",
    "__version__",
    "choose",
    "compare",
    "evolve",
    "load",
    "load_mallet",
    "simulate",
]

# Loaded on first use, so that `import ladle` and `ladle --help` stay quick.
_HOMES = {
    "Chain": "ladle.sampling.chain",
    "Corpus": "ladle.corpus",
    "LDA": "ladle.estimator",
    "choose": "ladle.studies.choice",
    "compare": "ladle.estimator",
    "evolve": "ladle.evolution",
    "load": "ladle.estimator",
    "load_mallet": "ladle.estimator",
    "simulate": "ladle.corpus.simulation",
}

old_modules.install()


def __getattr__(name: str) -> object:
    if name == "plot":
        return import_module("ladle.plot")
    if name not in _HOMES:
        raise AttributeError(f"module 'ladle' has no attribute {name!r}")
    from ladle.runtime.memory import infrequent_gc

    with infrequent_gc():
        return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "plot"]
