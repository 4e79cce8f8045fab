"""What the training loop asks of a phase."""

from abc import ABC, abstractmethod
from functools import cached_property

from ladle.core.keywords import Keywords
from ladle.core.priors import trust_in
from ladle.model import Run, Settings
from ladle.runtime.progress import swept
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
        """Take a `learner` if each document has its own prior."""
        self.chain, self.settings, self.keywords = chain, settings, keywords
        self.learner, self.n_jobs = learner, n_jobs

    @cached_property
    def trust(self) -> float:
        return trust_in(self.chain.corpus)

    @abstractmethod
    def is_due(self, run: Run) -> bool:
        """Tell whether it has work left. Of the phases that have, the first one runs."""

    @abstractmethod
    def step(self, run: Run) -> Run:
        """Work for a short while. Ctrl-C waits until this returns."""

    def report_progress(self, run: Run) -> None:
        sweep, log_joint = run.trace[-1]
        latest = log_joint if sweep == run.sweep else None
        swept(self.stage, run.sweep - run.start, run.end - run.start, latest)
