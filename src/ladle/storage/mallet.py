"""MALLET's Gibbs state, in and out."""

import gzip
from array import array
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ladle.core.priors import Alpha, Eta
from ladle.corpus import Corpus
from ladle.errors import LadleError, warn
from ladle.locales.spelling import quoted
from ladle.model import Model, Run
from ladle.model.history import NO_HISTORY, Stage
from ladle.options.fitting import FitOptions
from ladle.readers.decoding import TextFile
from ladle.readers.formats.archives import unpack_gzip
from ladle.runtime.platforms import scratch_folder
from ladle.runtime.progress import activity
from ladle.storage.atomic import replacing
from ladle.text.cells import well_formed
from ladle.text.cutting import Numbering
from ladle.training.starting import Recipe, StartingPoint

_MOST_EMPTY = 1_000_000  # documents in a row; more is taken for a damaged number


@activity("Reading the state")
def read_state(path: Path, seed: int, encoding: str | None = None) -> StartingPoint:
    """Read a state as a finished run of no sweeps, at MALLET's assignments and priors."""
    if not path.is_file():
        raise LadleError("There is no file {path}.", path=path)
    with scratch_folder() as scratch, path.open("rb") as file:
        plain = path
        if file.read(2) == b"\x1f\x8b":
            unpack_gzip(path, str(path), plain := Path(scratch, "state"))
        lines = (
            (n, line)
            for n, line in enumerate(TextFile(plain, str(path), encoding), 1)
            if line.strip()
        )
        alpha, eta = _priors(lines, path)
        corpus, topics = _tokens(lines, path, len(alpha))
    # Unequal alphas mean that MALLET was learning its priors, so Ladle goes on doing so.
    is_learned = len(set(alpha)) > 1
    recipe = Recipe(len(alpha), FitOptions(random_state=seed))
    stage = Stage.on(
        corpus,
        "import",
        parameters={"n_components": len(alpha), "random_state": int(recipe.settings.seed)},
        source={"kind": "files", "paths": [well_formed(str(path))], "encoding": encoding},
    )
    return StartingPoint(
        corpus,
        recipe.settings,
        Run(0, 0, 0, False),
        Alpha.checked(alpha, len(alpha), is_learned),
        Eta.checked(eta, len(corpus.vocabulary), is_learned),
        np.array(topics, np.uint16),
        history=NO_HISTORY.then(stage),
    )


def _priors(lines: Iterator[tuple[int, str]], path: Path) -> tuple[list[float], float]:
    header = [next(lines, (0, ""))[1].strip() for _ in range(3)]
    try:
        if all(map(str.startswith, header, ("#doc", "#alpha", "#beta"))):
            alpha, eta = (line.partition(":")[2] for line in header[1:])
            return [float(value) for value in alpha.split()], float(eta)
    except ValueError:
        pass
    raise LadleError(
        "{path} is not a MALLET state: it must start with the lines #doc, #alpha and #beta. "
        "MALLET writes one with --output-state.",
        path=path,
    )


def _tokens(
    lines: Iterator[tuple[int, str]], path: Path, n_topics: int
) -> tuple[Corpus, "array[int]"]:
    words, topics, lengths = array("i"), array("i"), array("q")
    sources: list[str] = []
    types: dict[int, str] = {}
    for number, line in lines:
        try:
            # The source, in the middle, can hold spaces.
            start, position, index, word, topic = line.strip().rsplit(None, 4)
            document, _, source = start.replace("\t", " ").partition(" ")
            skipped = int(document) + 1 - len(lengths)
            if not 0 <= skipped <= _MOST_EMPTY or int(document) < 0:
                raise ValueError("its document is out of order")
            lengths.extend([0] * skipped)
            sources.extend([*["NA"] * (skipped - 1), source][:skipped])
            if int(position) != lengths[-1]:
                raise ValueError("a token before it is missing")
            if types.setdefault(int(index), word) != word or not 0 <= int(topic) < n_topics:
                raise ValueError("its word or topic disagrees with earlier lines")
            words.append(int(index))
        except (ValueError, OverflowError) as error:
            raise LadleError(
                "{path}, line {number}: expected doc, source, pos, typeindex, type and topic "
                "({error}).",
                path=path,
                number=number,
                error=error,
            ) from None
        topics.append(int(topic))
        lengths[-1] += 1
    if not words:
        raise LadleError("{path} holds no tokens.", path=path)
    indices, ids = np.unique(words, return_inverse=True)
    named = [f"{row}" if source in ("NA", "") else source for row, source in enumerate(sources)]
    has_names = any(source not in ("NA", "") for source in sources)
    vocabulary = [types[index] for index in indices.tolist()]
    return Corpus(
        ids.astype(np.int32), np.cumsum([0, *lengths]), vocabulary, named if has_names else None
    ), topics


def write_state(model: Model, state: Path, texts: Path) -> list[str]:
    """Write the state and its input; return the commands that use them."""
    documents = model.require_documents()
    if (eta := model.eta.number) is None:
        raise LadleError("MALLET has one eta for all words, and this model has one for each.")
    if model.keywords:
        warn("MALLET has no keywords, so there these topics can drift.")
    if model.prior:
        warn("MALLET has no prior for each document, so there these topics can drift.")
    corpus, spellings = documents.corpus, _spellings(model)
    types = Numbering()  # MALLET numbers words as it first meets them
    with (
        replacing(texts) as text,
        replacing(state) as file,
        gzip.GzipFile("", "wb", 3, file, 0) as packed,
    ):
        alphas = " ".join(map(repr, model.alpha.values.tolist()))
        header = f"#doc source pos typeindex type topic\n#alpha : {alphas} \n#beta : {eta!r}"
        packed.write(f"{header}\n".encode())
        for row, tokens in enumerate(map(slice, corpus.offsets[:-1], corpus.offsets[1:])):
            words = [spellings[word] for word in corpus.words[tokens].tolist()]
            name = "_".join(str(corpus.ids[row]).replace(",", " ").split()) or row
            text.write(f"{name}\tX\t{' '.join(words)}\n".encode(errors="replace"))
            pairs = enumerate(zip(words, documents.assignments[tokens].tolist(), strict=True))
            lines = (
                f"{row} NA {place} {types[word]} {word} {topic}\n" for place, (word, topic) in pairs
            )
            packed.write("".join(lines).encode(errors="replace"))
    corpus_file = quoted(texts.with_suffix(".mallet"))
    word, line = quoted(r"\S+"), quoted(r"^(\S*)\t(\S*)\t(.*)$")
    return [
        f"mallet import-file --input {quoted(texts)} --output {corpus_file} --keep-sequence "
        f"--preserve-case --token-regex {word} --line-regex {line}",
        f"mallet train-topics --input {corpus_file} --input-state {quoted(state)} "
        f"--num-topics {model.n_topics} --alpha {model.alpha.total!r} --beta {eta!r}",
    ]


def _spellings(model: Model) -> list[str]:
    """Spell each word without spaces, where MALLET splits, and unlike every other word."""
    spellings: dict[str, None] = {}
    for word in model.vocabulary:
        spelling = "_".join(word.split()) or "_"
        while spelling in spellings:
            spelling += "_"
        spellings[spelling] = None
    return list(spellings)
