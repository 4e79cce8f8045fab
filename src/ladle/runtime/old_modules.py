"""Lets pickles of released versions find their classes in modules that have since moved."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

_MOVED = {
    "ladle.corpus.text": "ladle.text",
    "ladle.corpus.text.cutting": "ladle.text.cutting",
    "ladle.corpus.text.steps": "ladle.text.steps",
    "ladle.evaluate.choice": "ladle.studies.choice",
    "ladle.history": "ladle.model.history",
    "ladle.ingest": "ladle.readers",
    "ladle.ingest.text": "ladle.text",
    "ladle.ingest.text.cutting": "ladle.text.cutting",
    "ladle.ingest.text.steps": "ladle.text.steps",
    "ladle.ingest.texts": "ladle.readers.stored_texts",
    "ladle.runs.evolving": "ladle.evolution",
    "ladle.sampling.simulation": "ladle.corpus.simulation",
    "ladle.studies.agreement": "ladle.evaluate.agreement",
}


class _Importer:
    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name not in _MOVED:
            return None
        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        names = vars(import_module(_MOVED[module.__name__]))
        vars(module).update({name: names[name] for name in names if not name.startswith("_")})


def install() -> None:
    sys.meta_path.append(_Importer())
