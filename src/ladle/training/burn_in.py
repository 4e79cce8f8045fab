"""The phase that lets the chain settle, and learns the priors."""

from dataclasses import replace

from ladle.model import Run, schedule
from ladle.training.phase import Phase


class BurnIn(Phase):
    stage = "Sampling"

    def is_due(self, run: Run) -> bool:
        return run.averaging_from is None

    def step(self, run: Run) -> Run:
        chain, stop = self.chain, schedule.next_stop(run, self.settings)
        chain.advance(stop)
        run = replace(run, sweep=chain.n_sweeps)
        if run.sweep < stop:
            return run
        if schedule.is_traced(run):
            tally = chain.tally()
            if self.learner is None:
                chain.learn_priors(tally, self.trust)
            else:
                chain.set_priors(chain.alpha, chain.eta.updated(tally).pulled(self.trust))
                self.learner.learn(self.trust)
            run = replace(run, trace=(*run.trace, (stop, chain.log_joint(tally))))
        n_tokens = len(chain.corpus.words)
        run = schedule.after_burn_in_step(run, self.settings, n_tokens)
        if run.averaging_from is None:
            return run
        chain.accumulate()  # its last state is the first to be averaged
        return replace(run, n_summed=1)
