"""When burn-in ends, and which states are averaged."""

from dataclasses import replace

import numpy as np

from ladle.locales import Message, say
from ladle.model import Run, Settings
from ladle.options.fitting import MAX_SWEEPS

CHECK_EVERY = 10  # sweeps between points of the trace, and between updates of the priors
_MOST_SPACING = 6  # neighbouring states are much alike, so spaced ones average better
_LEAST_BURN_IN = 200  # sweeps; from a random start, the trace can pause and then climb again
_LEAST_AFTER_SEARCH = 100  # sweeps, since the search has done the climbing
_COMPARED = 5  # the last points of the trace are compared with as many before them
# For a start whose topics and priors are nearly in place, as `StartPlan.is_settled` says:
_SETTLED_SPACING = 4  # also for a corpus so large that the search saw a sample
_SETTLED_BURN_IN = 40
_SETTLED_COMPARED = 2
_STEEP = 2e-3  # change in log joint per token and sweep


def next_stop(run: Run, settings: Settings) -> int:
    """Return the next sweep after which something other than sampling happens."""
    check = run.sweep + CHECK_EVERY - run.sweep % CHECK_EVERY
    if run.averaging_from is None:
        return min(check, run.end - _window(run, settings)[0])
    return min(check, next_averaged(run))


def next_averaged(run: Run) -> int:
    """Return the sweep of the next state to be summed, once averaging has begun."""
    return (run.averaging_from or 0) + run.n_summed * run.spacing


def is_traced(run: Run) -> bool:
    return run.sweep % CHECK_EVERY == 0 or run.finished


def _window(run: Run, settings: Settings) -> tuple[int, int]:
    """Return the sweeps that averaging spans, and those between two of its states."""
    length = run.end - run.start
    n_states = min(settings.n_averaged, max(1, length // 2))
    spacing = min(_MOST_SPACING, max(1, length // 3 // n_states))
    return (n_states - 1) * spacing, spacing


def after_burn_in_step(run: Run, settings: Settings, n_tokens: int) -> Run:
    """Move the run on to averaging, if the trace has levelled off or no sweeps are left."""
    span, spacing = _window(run, settings)
    converged = run.may_stop_early and _has_levelled(run, settings.tol * n_tokens)
    if not converged and run.sweep < run.end - span:
        return run
    is_ample = run.plan.is_settled or run.plan.sample_tokens
    if converged and is_ample and spacing > _SETTLED_SPACING:
        span, spacing = span // spacing * _SETTLED_SPACING, _SETTLED_SPACING
    return replace(
        run, averaging_from=run.sweep, end=run.sweep + span, spacing=spacing, converged=converged
    )


def _has_levelled(run: Run, least_gain: float) -> bool:
    least, n_points = _LEAST_AFTER_SEARCH if run.plan.n_starts else _LEAST_BURN_IN, _COMPARED
    if run.plan.is_settled:
        least, n_points = _SETTLED_BURN_IN, _SETTLED_COMPARED
    if run.sweep - run.start < least or run.sweep % CHECK_EVERY or len(run.trace) < 2 * n_points:
        return False
    latest = [value for _, value in run.trace[-2 * n_points :]]
    before, lately = np.reshape(latest, (2, -1)).mean(axis=1)
    # From a searched start the log joint can fall for a long while, as the chain spreads out.
    return bool(abs(lately - before) < least_gain * n_points * CHECK_EVERY)


def climbing_warning(run: Run, n_tokens: int) -> Message | None:
    """Return a warning if the log joint still rose steeply in the last third of a finished run."""
    last, reached = run.trace[-1]
    earlier, was = max(
        (point for point in run.trace if point[0] <= 2 * last / 3), default=run.trace[0]
    )
    if run.converged or reached - was <= max(
        _STEEP * n_tokens * (last - earlier), 4 * n_tokens**0.5
    ):
        return None
    return say(
        "The fit was still improving quickly after {sweep:,} sweeps, so its topics are rough. "
        "Resume it with {option[n_iter=500]}.",
        sweep=last,
    )


def unfinished_warning(run: Run) -> Message | None:
    if run.is_searching:
        return say(
            "This model's run was stopped while it searched for topics, so its topics are still "
            "random. Finish it with {option[resume()]}."
        )
    if not run.finished:
        return say(
            "This model's run was stopped after {sweep:,} sweeps, so its topics are not final. "
            "Finish it with {option[resume()]}.",
            sweep=run.sweep,
        )
    return None


def is_on_schedule(run: Run, settings: Settings) -> bool:
    """Tell whether training could have produced this state. Resuming any other might never end."""
    if not (
        run.start <= run.sweep <= run.end <= run.start + MAX_SWEEPS
        and run.spacing >= 1
        and run.trace
        and not (run.is_searching and (run.sweep > run.start or run.n_summed))
    ):
        return False
    if run.averaging_from is None:
        return run.n_summed == 0 and (run.finished or next_stop(run, settings) > run.sweep)
    return (
        run.start <= run.averaging_from <= run.sweep
        and (run.end - run.averaging_from) % run.spacing == 0
        and run.n_summed
        == (run.sweep - run.averaging_from) // run.spacing + 1
        <= settings.n_averaged
    )
