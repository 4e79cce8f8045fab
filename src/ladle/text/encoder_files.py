"""Finds an encoder's files, downloads them if need be, and knows them by their content."""

import hashlib
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from ladle.errors import LadleError, warn

_WEIGHTS = ".safetensors", ".bin"  # the first is preferred; PyTorch reads neither as code
_SETTINGS = ".json", ".txt", ".model"
_VOCABULARIES = "tokenizer.json", "vocab.txt", "vocab.json", "*.model"


class DownloadError(LadleError):
    pass


def digest_of(*paths: Path) -> str:
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def weights_in(folder: Path, every_kind: bool = False) -> list[Path]:
    """List the files of weights that are read, or else all of them."""
    paths = sorted(path for path in folder.rglob("*") if path.suffix in _WEIGHTS and path.is_file())
    preferred = [path for path in paths if path.suffix == _WEIGHTS[0]]
    return preferred if preferred and not every_kind else paths


def has_tokenizer(folder: Path) -> bool:
    return any(
        path.is_file() and path.stat().st_size
        for name in _VOCABULARIES
        for path in folder.rglob(name)
    )


def _repository(name: str) -> str:
    return name if "/" in name else f"sentence-transformers/{name}"


def cached(name: str, revision: str | None) -> Path | None:
    """Return a model's folder in Hugging Face's cache, whole or not."""
    import huggingface_hub as hub

    try:
        found = hub.try_to_load_from_cache(_repository(name), "modules.json", revision=revision)
    except ValueError:  # no model can have this name, as `downloaded` will say
        return None
    return Path(found).parent if isinstance(found, str) else None


def downloaded(name: str, revision: str | None, again: bool = False) -> Path:
    """Download a model into Hugging Face's cache. With `again`, what is there is replaced."""
    import huggingface_hub as hub

    repository = _repository(name)
    try:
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
            path = hub.hf_hub_download(repository, file, revision=revision, force_download=again)
    except LadleError:
        raise
    except Exception as error:  # the client's errors share no base class
        raise DownloadError(
            "The encoder {name} is not whole on this machine, and can't be downloaded from Hugging "
            "Face. Check its name and the network, or give the folder of a copy. Where that site "
            "can't be reached, as in China, set the environment variable HF_ENDPOINT to a mirror "
            "of it. ({cause})",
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
