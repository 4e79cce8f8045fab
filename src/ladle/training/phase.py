"""What the training loop asks of a phase."""

from abc import ABC, abstractmethod
from functools import cached_property

from ladle.core.keywords import Keywords
from ladle.model import Run, Settings
from ladle.runtime.progress import Progress
from ladle.sampling.engine_chain import EngineChain
from ladle.training.prior_learning import PriorLearner


class Phase(ABC):
    """Drives the chain for a part of a run.

    After any step, the chain and the run must be all that is needed to reach the same end.
    """

    stage: str

    def __init__(
        self,
        chain: EngineChain,
        settings: Settings,
        keywords: Keywords,
        learner: PriorLearner | None,
        n_jobs: int | None,
    ) -> None:
        """There is a `learner` if each document has its own prior."""
        self.chain, self.settings, self.keywords = chain, settings, keywords
        self.learner, self.n_jobs = learner, n_jobs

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
