"""The phase that sums spaced states of the chain, with the priors frozen."""

from dataclasses import replace

from ladle.model import Run, schedule
from ladle.training.phase import Phase


class Averaging(Phase):
    stage = "Averaging"

    def is_due(self, run: Run) -> bool:
        return run.averaging_from is not None

    def step(self, run: Run) -> Run:
        chain = self.chain
        chain.advance(schedule.next_stop(run, self.settings))
        run = replace(run, sweep=chain.n_sweeps)
        if schedule.is_traced(run):
            run = replace(run, trace=(*run.trace, (run.sweep, chain.log_joint(chain.tally()))))
        if run.sweep != schedule.next_averaged(run):
            return run
        chain.accumulate()
        return replace(run, n_summed=run.n_summed + 1)
