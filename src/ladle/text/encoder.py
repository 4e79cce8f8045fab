"""Sentence vectors from a pretrained model. It runs on this machine, and no text leaves it."""

import importlib.metadata
import importlib.util
import math
import threading
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ladle.core.document_prior import EncoderName
from ladle.errors import LadleError, missing_extra
from ladle.runtime.progress import activity
from ladle.text import encoder_files as files
from ladle.text.cells import well_formed
from ladle.text.cutting import without_markup

AUTO = EncoderName(
    "ibm-granite/granite-embedding-107m-multilingual",
    "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
    "0980fca6716a60ae15bdeb9c2ecbcf45bd3650b96028cab7984ff61170c51094",
)
# With the weights, these files decide its vectors.
_SETTINGS = "config.json", "modules.json", "1_Pooling/config.json", "tokenizer.json"
_AUTO_SETTINGS = "1f2558996b732e5c659695b5074f979665895eecbb5204da33fa530c26df6fbf"
SHORT_TEXT = 50  # mean tokens, below which an encoder helps most
PIECE_TOKENS = 120  # which the default encoder reads whole
MOST_PIECES = 4  # more cost time, and gave no better topics
_MEASURED_CHARACTERS = 4000
_LIGHT_PACKAGES = "huggingface_hub", "onnx", "onnxruntime", "safetensors", "tokenizers"
_lock = threading.Lock()  # a tokenizer can serve one thread at a time


class _BrokenError(LadleError):
    """Files that another download may mend."""


class _Network(Protocol):
    def count_tokens(self, text: str) -> float: ...
    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]: ...


class Encoder(NamedTuple):
    embed: Callable[..., Any]  # takes a list of texts
    name: EncoderName | None  # None for the user's own function

    def of_openings(self) -> "Encoder":
        """Return a named encoder that reads only the first piece of a long text."""
        return self._replace(embed=partial(self.embed, most_pieces=1))


def _has(*packages: str) -> bool:
    return all(map(importlib.util.find_spec, packages))


def can_run_default() -> bool:
    return _has(*_LIGHT_PACKAGES) or _has("sentence_transformers")


def has_default() -> bool:
    """Tell whether the default encoder can run with no download."""
    return can_run_default() and files.cached(AUTO.name, AUTO.revision) is not None


def encoder_for(given: Any, recorded: EncoderName | None = None) -> Encoder:
    """Load "auto", a name or a folder, or wrap a function. `recorded` is a fitted model's."""
    if callable(given):
        return Encoder(given, None)
    if not isinstance(given, str | PathLike) or not str(given).strip():
        raise LadleError(
            '{option[encoder]} must be "auto", the name or folder of a sentence-transformers '
            "model, or a function from a list of texts to vectors; not {given!r}.",
            given=given,
        )
    if not can_run_default():
        raise missing_extra("light-encoder")
    name = str(given)
    wanted = (recorded or AUTO) if name == "auto" else recorded
    if wanted is None or name not in ("auto", wanted.name):
        encoder = _loaded(name, None)
    elif _has_moved(wanted) and (name == "auto" or files.cached(AUTO.name, AUTO.revision)):
        encoder = _loaded(AUTO.name, AUTO.revision)
    else:
        encoder = _loaded(wanted.name, wanted.revision)
    if recorded and encoder.name and not _are_alike(encoder.name, recorded):
        raise LadleError(
            "The model was fitted with the encoder {name} at revision {revision}. {given} has "
            "other weights, so its vectors would not fit.",
            name=recorded.name,
            revision=recorded.revision[:12],
            given=name,
        )
    return encoder


def _has_moved(recorded: EncoderName) -> bool:
    """Tell whether it was a copy of the default encoder, in a folder that is gone."""
    return recorded.weights == AUTO.weights and not Path(recorded.name).is_dir()


def _are_alike(found: EncoderName, recorded: EncoderName) -> bool:
    if recorded.weights is None and (folder := files.cached(recorded.name, recorded.revision)):
        return found.weights == files.digest_of(*files.weights_in(folder))
    return found.revision == recorded.revision or found.weights == recorded.weights


@lru_cache(1)
@activity("Loading the encoder")
def _loaded(name: str, revision: str | None) -> Encoder:
    if (folder := Path(name).expanduser()).is_dir():
        network, weights = _opened(folder, name, must_be_default=False)
        revision = weights
        if (every_file := files.weights_in(folder, every_kind=True)) != files.weights_in(folder):
            revision = files.digest_of(*every_file)
        found = EncoderName(well_formed(str(folder.resolve())), revision, weights)
        return Encoder(partial(_in_pieces, network), found)
    if Path(name).is_absolute() or name.startswith((".", "~")):
        raise LadleError(
            "There is no folder {name} with an encoder. If it has moved, give its new place as "
            "{option[encoder]}.",
            name=name,
        )
    if name != AUTO.name:
        _require_pytorch()  # before a download
    is_default = (name, revision) == (AUTO.name, AUTO.revision)
    folder = files.cached(name, revision) or files.downloaded(name, revision)
    try:
        network, weights = _opened(folder, name, is_default)
    except _BrokenError:  # as after a download that was cut off
        network, weights = _opened(
            folder := files.downloaded(name, revision, again=True), name, is_default
        )
    return Encoder(partial(_in_pieces, network), EncoderName(name, folder.name, weights))


def _opened(folder: Path, name: str, must_be_default: bool) -> tuple[_Network, str]:
    """Return the network in a folder, and the digest of its weights."""
    weights, settings = (
        files.digest_of(*files.weights_in(folder)),
        [folder / name for name in _SETTINGS],
    )
    is_default = (
        weights == AUTO.weights
        and all(path.is_file() for path in settings)
        and files.digest_of(*settings) == _AUTO_SETTINGS
    )
    # transformers would make up a tokenizer that knows no word.
    if not (files.weights_in(folder) and files.has_tokenizer(folder)) or (
        must_be_default and not is_default
    ):
        raise _BrokenError(
            "The encoder {name} lacks its weights or its tokenizer, or they are damaged.", name=name
        )
    if is_default and _has(*_LIGHT_PACKAGES) and not _has_gpu():
        from ladle.text.light_encoder import LightEncoder

        return LightEncoder(folder), weights
    return _TorchEncoder(folder, name), weights


def _has_gpu() -> bool:
    if not _has("sentence_transformers") or importlib.metadata.version("torch").endswith("+cpu"):
        return False
    import torch

    return bool(torch.cuda.is_available())


def _require_pytorch() -> None:
    if not _has("sentence_transformers"):
        raise LadleError(
            "{needed} (on Linux, first install the much smaller CPU build of PyTorch: pip install "
            "torch --index-url https://download.pytorch.org/whl/cpu )",
            needed=missing_extra("encoder"),
        )


class _TorchEncoder:
    def __init__(self, folder: Path, name: str) -> None:
        _require_pytorch()
        import transformers
        from sentence_transformers import SentenceTransformer

        logging: Any = transformers.utils.logging
        had_bars = logging.is_progress_bar_enabled()
        logging.disable_progress_bar()
        try:
            # On a CPU, single precision is much faster than the half that some are saved in.
            self._model: Any = SentenceTransformer(
                str(folder),
                trust_remote_code=False,
                local_files_only=True,
                model_kwargs={"dtype": "float32"},
            )
        except Exception as error:  # the libraries' errors share no base class
            if "trust_remote_code" in str(error):
                raise LadleError(
                    "{name} needs code of its own, which Ladle never runs.", name=name
                ) from None
            raise _BrokenError(
                "{name} can't be loaded as a sentence-transformers model. ({error})",
                name=name,
                error=str(error)[:300],
            ) from None
        finally:
            if had_bars:
                logging.enable_progress_bar()

    def count_tokens(self, text: str) -> float:
        """Count tokens, and scale them up for a model that reads less than a piece."""
        if not callable(self._model.tokenizer):  # static embeddings, which read any length
            return 0
        ids = self._model.tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"]
        return float(len(ids) * PIECE_TOKENS / min(PIECE_TOKENS, self._model.max_seq_length))

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return np.asarray(
            self._model.encode(texts, normalize_embeddings=True, show_progress_bar=False)
        )


def _in_pieces(
    network: _Network, texts: list[str], most_pieces: int = MOST_PIECES
) -> NDArray[np.float32]:
    """Embed each text as the sum of its pieces' vectors."""
    with _lock:
        pieces = [
            _pieces_of(" ".join(without_markup(text).split()), network, most_pieces)
            for text in texts
        ]
        vectors = network.encode([piece for own in pieces for piece in own])
    return np.asarray(np.add.reduceat(vectors, np.cumsum([0, *map(len, pieces[:-1])])))


def _pieces_of(text: str, network: _Network, most: int) -> list[str]:
    """Take evenly spaced pieces of a long text, each short enough for the model."""
    start = text[:_MEASURED_CHARACTERS]
    n_tokens = network.count_tokens(start) * len(text) / max(1, len(start))
    n_pieces = max(1, math.ceil(n_tokens / PIECE_TOKENS))
    taken = sorted({number * n_pieces // most for number in range(most)})
    return [text[n * len(text) // n_pieces : (n + 1) * len(text) // n_pieces] for n in taken]
