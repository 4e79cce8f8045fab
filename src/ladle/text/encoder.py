"""Sentence vectors from a pretrained model. It runs on this machine, and no text leaves it."""

import hashlib
import math
import threading
from collections.abc import Callable, Sequence
from functools import lru_cache
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ladle.core.document_prior import EncoderName
from ladle.errors import LadleError, missing_extra, warn
from ladle.runtime.progress import activity
from ladle.text.cells import well_formed
from ladle.text.cutting import without_markup

AUTO = EncoderName(
    "ibm-granite/granite-embedding-107m-multilingual", "d6cffd338414d6a1c1f5decfad5fec62eebc90d5"
)
PIECE_TOKENS = 120  # which the default encoder reads whole
MOST_PIECES = 4  # more cost time, and gave no better topics
_MEASURED_CHARACTERS = 4000
_WEIGHTS = ".safetensors", ".bin"  # the first is preferred; PyTorch reads neither as code
_SETTINGS = ".json", ".txt", ".model"
_lock = threading.Lock()  # a tokenizer can serve one thread at a time


class DownloadError(LadleError):
    pass


class Encoder(NamedTuple):
    embed: Callable[[list[str]], Any]
    name: EncoderName | None  # None for the user's own function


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
    name = str(given)
    wanted = (recorded or AUTO) if name == "auto" else recorded
    if wanted is not None and name in ("auto", wanted.name):
        encoder = _loaded(wanted.name, wanted.revision)
    else:
        encoder = _loaded(name, None)
    if recorded and encoder.name and encoder.name.revision != recorded.revision:
        raise LadleError(
            "The model was fitted with the encoder {name} at revision {revision}. {given} has "
            "other weights, so its vectors would not fit.",
            name=recorded.name,
            revision=recorded.revision[:12],
            given=name,
        )
    return encoder


@lru_cache(1)
@activity("Loading the encoder")
def _loaded(name: str, revision: str | None) -> Encoder:
    try:
        import transformers
        from sentence_transformers import SentenceTransformer
    except ImportError:
        raise LadleError(
            "{needed} (on Linux, first install the much smaller CPU build of PyTorch: pip install "
            "torch --index-url https://download.pytorch.org/whl/cpu )",
            needed=missing_extra("encoder"),
        ) from None
    if (folder := Path(name).expanduser()).is_dir():
        found = EncoderName(well_formed(str(folder.resolve())), _hash_of_weights(folder))
    else:
        folder = _downloaded(name, revision)
        found = EncoderName(name, folder.name)
    logging: Any = transformers.utils.logging
    had_bars = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    try:
        # Single precision is several times faster on a CPU than the half that some are saved in.
        model = SentenceTransformer(
            str(folder),
            trust_remote_code=False,
            local_files_only=True,
            model_kwargs={"dtype": "float32"},
        )
    except (OSError, ValueError, RuntimeError, TypeError, KeyError, ImportError) as error:
        raise LadleError(
            "{name} can't be loaded as a sentence-transformers model. Ladle never runs a model's "
            "own code. ({error})",
            name=name,
            error=str(error)[:300],
        ) from None
    finally:
        if had_bars:
            logging.enable_progress_bar()
    return Encoder(lambda texts: _in_pieces(model, texts), found)


def _hash_of_weights(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(path for path in folder.rglob("*") if path.suffix in _WEIGHTS):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def _downloaded(name: str, revision: str | None) -> Path:
    """Return its folder in Hugging Face's cache, and download it if it isn't there yet."""
    import huggingface_hub as hub

    if Path(name).is_absolute() or name.startswith((".", "~")):
        raise LadleError("There is no folder {name} with an encoder.", name=name)
    repository = name if "/" in name else f"sentence-transformers/{name}"
    try:
        # The configuration is downloaded last, so with it the model is whole.
        cached = hub.try_to_load_from_cache(repository, "modules.json", revision=revision)
        if isinstance(cached, str):
            return Path(cached).parent
        info = hub.HfApi().model_info(repository, revision=revision, timeout=30)
        files = _needed([file.rfilename for file in info.siblings or ()], name)
        urls = (hub.hf_hub_url(repository, file, revision=info.sha) for file in files)
        size = sum(hub.get_hf_file_metadata(url).size or 0 for url in urls)
        warn(
            "Downloading the encoder {repository} ({megabytes:,.0f} MB) from Hugging Face. "
            "This happens once. Your texts are not sent anywhere.",
            repository=repository,
            megabytes=size / 1000000.0,
        )
        for file in files:
            path = hub.hf_hub_download(repository, file, revision=revision)
    except LadleError:
        raise
    except Exception as error:  # the client's errors share no base class
        raise DownloadError(
            "The encoder {name} is not on this machine, and can't be downloaded from "
            "Hugging Face. Check its name and the network, or give the folder of a copy. "
            "({cause})",
            name=name,
            cause=str(error).splitlines()[0][:200] if str(error) else type(error).__name__,
        ) from None
    return Path(path).parent


def _needed(files: Sequence[str], name: str) -> list[str]:
    """Choose the settings and one kind of weights, with modules.json last. Never Python."""
    if "modules.json" not in files:
        raise LadleError(
            "{name} is not a sentence-transformers model: it has no modules.json.", name=name
        )
    paths = [PurePosixPath(file) for file in files if not file.startswith(("onnx/", "openvino/"))]
    kind = _WEIGHTS[0] if any(path.suffix == _WEIGHTS[0] for path in paths) else _WEIGHTS[1]
    needed = [str(path) for path in paths if path.suffix in (kind, *_SETTINGS)]
    return sorted(needed, key=lambda file: file == "modules.json")


def _in_pieces(model: Any, texts: list[str]) -> NDArray[np.float32]:
    """Embed each text as the sum of its pieces' vectors."""
    with _lock:
        pieces = [_pieces_of(" ".join(without_markup(text).split()), model) for text in texts]
        flat = [piece for own in pieces for piece in own]
        vectors = model.encode(flat, normalize_embeddings=True, show_progress_bar=False)
    return np.asarray(np.add.reduceat(vectors, np.cumsum([0, *map(len, pieces[:-1])])))


def _pieces_of(text: str, model: Any) -> list[str]:
    """Take evenly spaced pieces of a long text, each short enough for the model."""
    if not callable(model.tokenizer):  # static embeddings, which read any length
        return [text]
    start = text[:_MEASURED_CHARACTERS]
    ids = model.tokenizer(start, add_special_tokens=False, verbose=False)["input_ids"]
    n_tokens = len(ids) * len(text) / max(1, len(start))
    n_pieces = max(1, math.ceil(n_tokens / min(PIECE_TOKENS, model.max_seq_length)))
    taken = sorted({number * n_pieces // MOST_PIECES for number in range(MOST_PIECES)})
    return [text[n * len(text) // n_pieces : (n + 1) * len(text) // n_pieces] for n in taken]
