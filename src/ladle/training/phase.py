"""What the training loop asks of a phase."""

from abc import ABC, abstractmethod
from functools import cached_property

from ladle.core.keywords import Keywords
from ladle.model import Run, Settings
from ladle.runtime.progress import Progress
from ladle.sampling.engine_chain import EngineChain


class Phase(ABC):
    """Drives the chain for a part of a run.

    After any step, the chain and the run must be all that is needed to reach the same end.
    """

    stage: str

    def __init__(
        self, chain: EngineChain, settings: Settings, keywords: Keywords, n_jobs: int | None
    ) -> None:
        self.chain, self.settings, self.keywords, self.n_jobs = chain, settings, keywords, n_jobs

    @cached_property
    def trust(self) -> float:
        return self.settings.trust_in(self.chain.corpus)

    @abstractmethod
    def is_due(self, run: Run) -> bool:
        """Whether it has work left. Of the phases that have, the first one runs."""

    @abstractmethod
    def step(self, run: Run) -> Run:
        """Work for a short while. Ctrl-C waits until this returns."""

    def progress(self, run: Run) -> Progress:
        sweep, log_joint = run.trace[-1]
        latest = log_joint if sweep == run.sweep else None
        return Progress(self.stage, run.sweep - run.start, run.end - run.start, latest)
