"""Decides how a fit starts. docs/benchmarks.md measures what each of these rules gains."""

import numpy as np

from ladle.core.document_prior import Sources
from ladle.core.priors import Alpha, trust_in
from ladle.core.tokens import Tokens
from ladle.model.run import Settings, StartKind, StartPlan
from ladle.training.search.parts import LARGE_FROM, MOST_PARTS, is_mostly_shared

N_STARTS = 16  # two for each part of the tokens
N_MERGING_STARTS = 8  # each tries four ways to group the documents
N_GUIDED_STARTS = 4  # keywords or codes fix most topics, so fewer starts differ
MOST_SEARCHED_TOPICS = 200  # the search's tables grow with the square of K
FEWEST_SEARCHED_SWEEPS = 300  # who allows fewer wants a quick fit, which a search would double
MOST_SEEN_TOKENS = 4_000_000  # a larger corpus is sampled, which bounds the search's time
SAMPLE_TOKENS_A_TOPIC = 100_000  # enough to find the small topics too
LEAST_DOCUMENTS_A_TOPIC = 10  # k-means can't form a consensus from fewer
MOST_TRUSTED_CHAINS = 4  # crossing goes on while the chains times the trust reach this
N_SHORT_REFITS = 4  # each from half of the finalists, so it takes as many of those


def plan_start(
    corpus: Tokens, settings: Settings, alpha: Alpha, has_keywords: bool, sources: Sources
) -> StartPlan:
    """Plan the start of a fit. Whatever depends on the kind of start reads it from this plan."""
    asked, n_topics = None if settings.n_starts == "auto" else settings.n_starts, len(alpha)
    if sources.codes:
        # A random start would put coded documents into other codes' topics, so there is always one.
        n_starts = N_GUIDED_STARTS if asked is None else max(1, asked)
        has_free_topics = len(sources.codes) < n_topics
        kind: StartKind = "vectors" if sources.has_vectors else "words"
        return StartPlan(kind, n_starts if has_free_topics else 1)
    if sources.has_vectors and asked != 0:
        usual = N_STARTS if has_keywords else N_MERGING_STARTS
        n_starts = asked or (usual if n_topics <= MOST_SEARCHED_TOPICS else 1)
        # Groups that keywords or codes seed must keep their topics, so they can't be merged.
        return StartPlan("vectors", n_starts, merges_groups=not has_keywords)
    is_worth_it = (
        settings.max_iter >= FEWEST_SEARCHED_SWEEPS
        and alpha.is_symmetric
        and 1 < n_topics <= MOST_SEARCHED_TOPICS
    )
    if asked == 0 or (asked is None and not is_worth_it):
        return StartPlan("random")
    sample_tokens = None
    if len(corpus.words) > MOST_SEEN_TOKENS:
        wanted = SAMPLE_TOKENS_A_TOPIC * n_topics
        sample_tokens = min(MOST_SEEN_TOKENS, max(MOST_SEEN_TOKENS // 2, wanted))
    if has_keywords:  # a part would have too few tokens of a keyword, so each start sees all
        return StartPlan("steered", asked or N_GUIDED_STARTS, sample_tokens=sample_tokens)

    # Starts that share their documents agree so well that one for each part is enough. So past a
    # size they become fewer, one by one, which keeps the search's work level.
    fewest = MOST_PARTS if is_mostly_shared(corpus) else N_STARTS
    affordable = N_STARTS * LARGE_FROM // len(corpus.words)
    n_starts = n_finalists = asked or min(N_STARTS, max(fewest, affordable))
    trust, n_documents = trust_in(corpus), np.count_nonzero(np.diff(corpus.offsets))
    if trust == 1 or sample_tokens or n_documents < LEAST_DOCUMENTS_A_TOPIC * n_topics:
        n_finalists = 1
    while n_finalists * trust >= MOST_TRUSTED_CHAINS:  # on less text, crossing fits the noise
        n_finalists -= n_finalists // 2
    return StartPlan(
        "consensus" if n_finalists > 1 else "crossed",
        n_starts,
        n_finalists,
        N_SHORT_REFITS if n_finalists >= N_SHORT_REFITS else 0,
        min(MOST_PARTS, n_starts // n_finalists),  # each finalist must have seen all parts
        sample_tokens,
        # Covariates' weights are learned only in burn-in, and unsampled tokens were never swept.
        is_settled=trust == 1 and not sources.covariates and not sample_tokens,
    )
