"""The methods paragraph's sentences about a prior for each document."""

from collections.abc import Collection, Iterator

from ladle.core.document_prior import Sources
from ladle.evaluate.cross_fitting import N_FOLDS, needs_cross_fitting
from ladle.locales import Message, listed, say
from ladle.model.run import StartPlan
from ladle.training.prior_learning import TEMPERATURE
from ladle.training.search.grouping import N_NEIGHBOURS


def described(sources: Sources, repeated_lines: Collection[str]) -> Iterator[Message]:
    if sources.codes:
        yield say(
            "{n} topics stood for our codes ({codes}). A coded document could use only its own "
            "codes' topics and any free ones (Ramage et al., 2011).",
            n=len(sources.codes),
            codes=listed(sources.codes),
        )
    if sources.encoder and sources.word_vectors:
        yield say(
            "The openings of {n:,} texts, drawn at random, were embedded with the sentence encoder "
            "{name}, revision {revision} (Reimers & Gurevych, 2019). A ridge regression on their "
            "weighted words then gave every text a vector.",
            n=sources.word_vectors.n_embedded,
            name=sources.encoder.name,
            revision=sources.encoder.revision[:8],
        )
    elif sources.encoder:
        yield say(
            "Texts were embedded with the sentence encoder {name}, revision {revision} (Reimers & "
            "Gurevych, 2019); a long text's vector was the mean of up to four passages.",
            name=sources.encoder.name,
            revision=sources.encoder.revision[:8],
        )
    elif sources.has_vectors:
        yield say("We gave each document a vector of {n:,} numbers.", n=len(sources.mean_vector))
    if sources.has_vectors and repeated_lines and not sources.unread_lines:
        yield say("The repeated lines were left out of the words only, and not of the vectors.")
    if sources.has_vectors:
        yield say(
            "Each document's alpha was scaled by a softmax, at temperature {temperature}, of its "
            "vector's linear discriminants of the topics, which were learned during burn-in.",
            temperature=TEMPERATURE,
        )
    if sources.languages:
        yield say(
            "The texts were in several languages ({codes}). Each topic had a word distribution "
            "for each, as in polylingual topic models (Mimno et al., 2009), and the vectors tied "
            "them together.",
            codes=listed(sources.language_codes),
        )
    if sources.covariates:
        yield say(
            "Each document's alpha depended on {names} by Dirichlet-multinomial regression (Mimno "
            "& McCallum, 2008), with a standard normal prior on the coefficients.",
            names=listed([covariate.name for covariate in sources.covariates]),
        )
    if needs_cross_fitting(sources):
        yield say(
            "To compare groups, each document's mix was inferred from its text alone, by one of "
            "{n_folds} further runs that left it out.",
            n_folds=N_FOLDS,
        )


def start(plan: StartPlan) -> Message:
    if plan.merges_groups:
        return say(
            "The chain started from k-means on the vectors, each smoothed over up to {n} "
            "neighbours. Finer groups were merged as well, and a score of words, vectors and "
            "sizes chose among the results.",
            n=N_NEIGHBOURS,
        )
    if plan.kind == "words":
        return say(
            "The chain started from k-means on the documents' weighted words, seeded with the "
            "coded documents."
        )
    return say(
        "The chain started from k-means on the vectors, each smoothed over up to {n} neighbours.",
        n=N_NEIGHBOURS,
    )
