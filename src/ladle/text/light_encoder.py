"""Runs the default encoder on ONNX Runtime, from its published weights and with no PyTorch.

It is a six-layer XLM-RoBERTa, whose vector for a text is the state of the first token.
"""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401 - it lets NumPy read the weights, which are bfloat16
import numpy as np
import onnx
import safetensors.numpy
from numpy.typing import NDArray
from tokenizers import Tokenizer, pre_tokenizers

from ladle.runtime.threads import allowed_jobs, count_threads, in_threads

# Without this, importing the runtime makes an id for the machine and reports to its makers.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

MOST_TOKENS = 512
_FIRST_POSITION = 2  # RoBERTa numbers positions from after its padding token
_TOKENS_AT_ONCE = 512  # a larger batch leaves the processor's cache, and has more padding
_OWN_OPERATORS = "com.microsoft"
Weights = Mapping[str, NDArray[Any]]


class LightEncoder:
    def __init__(self, folder: Path) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        weights = safetensors.numpy.load_file(folder / "model.safetensors")
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        # transformers does this too, though the file doesn't say so.
        steps = [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
        self._tokenizer.pre_tokenizer = pre_tokenizers.Sequence(steps)
        self._words = weights["embeddings.word_embeddings.weight"]
        positions, types = (
            weights[f"embeddings.{kind}_embeddings.weight"].astype(np.float32)
            for kind in ("position", "token_type")
        )
        self._positions = positions[_FIRST_POSITION:] + types[0]
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # each batch has a thread, so their number changes nothing
        graph = _Graph(weights, config).model().SerializeToString()
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    def count_tokens(self, text: str) -> int:
        return len(self._tokenizer.encode(text, add_special_tokens=False))

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return a vector of length 1 for each text."""
        ids = [self._tokenizer.encode(text).ids for text in texts]
        ids = [[*own[:-1][: MOST_TOKENS - 1], own[-1]] for own in ids]
        order, batches = np.argsort([-len(own) for own in ids], kind="stable"), []
        while len(order):
            batch, order = np.split(order, [max(1, _TOKENS_AT_ONCE // len(ids[order[0]]))])
            batches.append(batch)
        vectors = np.empty((len(texts), self._words.shape[1]), np.float32)

        def fill(rows: NDArray[np.intp]) -> None:
            vectors[rows] = self._first_states([ids[row] for row in rows])

        in_threads(fill, batches, count_threads(allowed_jobs()))
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))

    def _first_states(self, ids: Sequence[list[int]]) -> Any:
        lengths = np.array(list(map(len, ids)), np.int32)
        padded = np.zeros((len(ids), lengths.max()), np.int64)
        padded[np.arange(lengths.max()) < lengths[:, None]] = np.concatenate(ids)
        states = self._words[padded].astype(np.float32) + self._positions[: lengths.max()]
        return self._session.run(None, {"states": states, "lengths": lengths})[0][:, 0]


class _Graph:
    """The layers as ONNX operators. Each method adds some, and returns the name of their result."""

    def __init__(self, weights: Weights, config: Mapping[str, Any]) -> None:
        self._weights, self._config = weights, config
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def model(self) -> onnx.ModelProto:
        states, n_layers = self._norm("states", "embeddings"), self._config["num_hidden_layers"]
        for layer in range(n_layers):
            states = self._layer(states, f"encoder.layer.{layer}", layer == n_layers - 1)
        value, types = onnx.helper.make_tensor_value_info, onnx.TensorProto
        inputs = [
            value("states", types.FLOAT, ["texts", "tokens", self._config["hidden_size"]]),
            value("lengths", types.INT32, ["texts"]),
        ]
        graph = onnx.helper.make_graph(
            self._nodes, "encoder", inputs, [value(states, types.FLOAT, None)], self._constants
        )
        # Versions that the last runtime for Intel Macs reads too.
        operators = [onnx.helper.make_opsetid("", 17), onnx.helper.make_opsetid(_OWN_OPERATORS, 1)]
        return onnx.helper.make_model(graph, opset_imports=operators, ir_version=8)

    def _layer(self, states: str, name: str, is_last: bool) -> str:
        # Only the first token's state is wanted from the last layer.
        own = (
            self._node("Gather", states, self._constant(np.array([0])), axis=1)
            if is_last
            else states
        )
        attended = self._node(
            "MultiHeadAttention",
            self._linear(own, f"{name}.attention.self.query"),
            self._linear(states, f"{name}.attention.self.key"),
            self._linear(states, f"{name}.attention.self.value"),
            "",  # no further bias
            "lengths",
            domain=_OWN_OPERATORS,
            num_heads=self._config["num_attention_heads"],
        )
        own = self._output(attended, own, f"{name}.attention.output")
        inner = self._node(
            "Gelu", self._linear(own, f"{name}.intermediate.dense"), domain=_OWN_OPERATORS
        )
        return self._output(inner, own, f"{name}.output")

    def _output(self, states: str, residual: str, name: str) -> str:
        return self._norm(self._node("Add", self._linear(states, f"{name}.dense"), residual), name)

    def _linear(self, states: str, name: str) -> str:
        product = self._node("MatMul", states, self._weight(f"{name}.weight"))
        return self._node("Add", product, self._weight(f"{name}.bias"))

    def _norm(self, states: str, name: str) -> str:
        scale, shift = (self._weight(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        return self._node(
            "LayerNormalization", states, scale, shift, epsilon=self._config["layer_norm_eps"]
        )

    def _weight(self, name: str) -> str:
        return self._constant(self._weights[name].astype(np.float32).T)

    def _constant(self, array: NDArray[Any]) -> str:
        self._constants.append(
            onnx.numpy_helper.from_array(array, f"constant {len(self._constants)}")
        )
        return str(self._constants[-1].name)

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        result = f"result {len(self._nodes)}"
        self._nodes.append(onnx.helper.make_node(operator, inputs, [result], **attributes))
        return result
