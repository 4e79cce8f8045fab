"""The default encoder on ONNX Runtime, against sentence-transformers and plain NumPy."""

import warnings
from functools import partial
from time import perf_counter
from typing import Any

import corpora
import numpy as np
import pandas as pd
from common import Parser, in_fresh_process, in_turns, show
from scipy.special import erf, softmax
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from ladle.runtime.threads import limited_to
from ladle.text import encoder, encoder_files

CHARACTERS = 15_000  # of each corpus


def network(kind: str) -> Any:
    folder = encoder_files.cached(encoder.AUTO.name, encoder.AUTO.revision)
    if kind == "sentence-transformers":
        return encoder._TorchEncoder(folder, kind)
    if kind == "Ladle":
        return encoder._opened(folder, kind, must_be_default=True)[0]
    import safetensors.numpy

    light, stored = network("Ladle"), safetensors.numpy.load_file(folder / "model.safetensors")
    weights = {
        n: w.astype(np.float32).T.copy() for n, w in stored.items() if "embeddings.weight" not in n
    }
    light._session = NumpySession(weights)
    return light


class NumpySession:
    """The same layers and batches, with no runtime."""

    def __init__(self, weights: dict[str, Any]) -> None:
        self.weights = weights

    def linear(self, states: Any, name: str) -> Any:
        flat = states.reshape(-1, states.shape[-1]) @ self.weights[f"{name}.weight"]
        return (flat + self.weights[f"{name}.bias"]).reshape(*states.shape[:2], -1)

    def norm(self, states: Any, name: str) -> Any:
        scaled = (states - states.mean(-1, keepdims=True)) / states.std(-1, keepdims=True)
        return (
            scaled * self.weights[f"{name}.LayerNorm.weight"]
            + self.weights[f"{name}.LayerNorm.bias"]
        )

    def heads(self, states: Any, name: str) -> Any:
        return self.linear(states, name).reshape(*states.shape[:2], 12, -1).swapaxes(1, 2)

    def run(self, _: None, inputs: dict[str, Any]) -> list[Any]:
        states = self.norm(inputs["states"], "embeddings")
        is_token = np.arange(states.shape[1]) < inputs["lengths"][:, None, None, None]
        for layer in range(6):
            name, own = f"encoder.layer.{layer}", states[:, :1] if layer == 5 else states
            key, value = (
                self.heads(states, f"{name}.attention.self.{n}") for n in ("key", "value")
            )
            scores = self.heads(own, f"{name}.attention.self.query") @ key.swapaxes(2, 3) / 32**0.5
            attended = softmax(np.where(is_token, scores, -np.inf), -1) @ value
            attended = self.linear(
                attended.swapaxes(1, 2).reshape(own.shape), f"{name}.attention.output.dense"
            )
            own = self.norm(own + attended, f"{name}.attention.output")
            inner = self.linear(own, f"{name}.intermediate.dense")
            inner = self.linear(inner * (1 + erf(inner / 2**0.5)) / 2, f"{name}.output.dense")
            states = self.norm(own + inner, f"{name}.output")
        return [states]


def seconds_to_load(kind: str) -> float:
    start = perf_counter()
    network(kind)
    return perf_counter() - start


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    given = Parser(__doc__, corpora=("thucnews,nhs,stackoverflow,sogou,20ng", "demo")).given()
    encoder.encoder_for("auto")  # downloads it
    kinds = "sentence-transformers", "NumPy", "Ladle"
    show(
        "Seconds to load", pd.Series({k: in_fresh_process(seconds_to_load, k) for k in kinds[::2]})
    )
    networks, table = {kind: network(kind) for kind in kinds}, {}
    with threadpool_limits(1), limited_to(1):
        for name in given.corpora:
            texts = np.random.default_rng(0).permutation(
                np.array(corpora.texts(given.data, name), object)
            )
            texts = texts[
                np.cumsum([min(len(text), 1500) for text in texts]) <= CHARACTERS
            ].tolist()
            runs = {kind: partial(encoder._in_pieces, own, texts) for kind, own in networks.items()}
            theirs, by_numpy, ours = (normalize(run()) for run in runs.values())
            assert np.allclose(by_numpy, ours, atol=1e-4)
            speeds = len(texts) / in_turns(runs, 1)
            table[name] = {
                **speeds,
                "ratio": speeds["Ladle"] / speeds[kinds[0]],
                "least cosine": (ours * theirs).sum(axis=1).min(),
            }
    show("Texts a second, on one thread", pd.DataFrame(table).T, 6)
