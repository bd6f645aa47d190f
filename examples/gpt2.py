"""GPT-2 with a key-value cache. A token's logits do not depend on how many tokens or texts are computed with it."""

import json
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

import tensorcore as tc

Array = np.ndarray

# The last one also rounds each row of activations to 8 bits, and multiplies with the integer kernels.
PRECISIONS = ("float32", "float16", "int8", "int8 activations")
QUERIES_AT_ONCE = 64


@tc.fuse
def layer_norm(x: Array, gain: Array, bias: Array, eps: float) -> Array:
    centred = x - x.mean(axis=-1, keepdims=True)
    return centred * ((centred**2).mean(axis=-1, keepdims=True) + eps) ** -0.5 * gain + bias


@tc.fuse
def gelu(x: Array) -> Array:
    return 0.5 * x * (1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x * x * x)))


@tc.fuse
def softmax(x: Array, scale: float, places: Array, own_place: Array) -> Array:
    x = np.where(places <= own_place, x * scale, -np.inf)
    e = np.exp(x - x.max(axis=-1, keepdims=True))
    return e / e.sum(axis=-1, keepdims=True)


@tc.fuse
def quantised(x: Array) -> tuple[Array, Array]:
    """The int8 codes of each row, and its scale."""
    scale = np.maximum(abs(x).max(axis=-1, keepdims=True), 1e-30) / 127
    return np.rint(x / scale).astype(np.int8), scale


class Dense:
    def __init__(self, matrix: Array, bias: Array | None, precision: str) -> None:
        self.bias, self.rounds_rows = bias, precision == "int8 activations"
        if precision.startswith("int8"):
            codes, scales = quantised(matrix.T)
            self.matrix, self.scales = tc.pack(codes.T), scales.ravel()
        else:
            self.matrix, self.scales = tc.pack(matrix, precision), 1

    def __call__(self, x: Array) -> Array:
        if not self.rounds_rows:
            return tc.gemm(x, self.matrix, self.bias, alpha=self.scales)
        codes, scale = quantised(x)
        return tc.gemm(codes, self.matrix, self.bias, alpha=tc.multiply(scale, self.scales))


class Cache:
    """The keys and values of some texts, each of which has its own length."""

    def __init__(self, model: "Gpt2", texts: int, room: int) -> None:
        shape = len(model.layers), texts, model.heads
        self.keys = np.zeros((*shape, model.head_size, room), np.float32)
        self.values = np.zeros((*shape, room, model.head_size), np.float32)
        self.lengths = np.zeros(texts, np.int64)


class Gpt2:
    def __init__(self, folder: Path, precision: str) -> None:
        config = json.loads((folder / "config.json").read_text())
        w = {name.removeprefix("transformer."): x for name, x in load_file(folder / "model.safetensors").items()}
        self.heads, self.eps = config["n_head"], config["layer_norm_epsilon"]
        self.head_size = config["n_embd"] // self.heads
        self.words, self.places = w["wte.weight"], w["wpe.weight"]

        def pair(name: str) -> tuple[Array, Array]:
            return w[f"{name}.weight"], w[f"{name}.bias"]

        dense = ("attn.c_attn", "attn.c_proj", "mlp.c_fc", "mlp.c_proj")
        self.layers = [
            (pair(f"h.{i}.ln_1"), pair(f"h.{i}.ln_2"), *(Dense(*pair(f"h.{i}.{name}"), precision) for name in dense))
            for i in range(config["n_layer"])
        ]
        self.last_norm, self.vocabulary = pair("ln_f"), Dense(self.words.T, None, precision)

    def extend(self, cache: Cache, tokens: Array, counts: Array | int) -> Array:
        """Appends the first `counts` of each row of `tokens` to its text, and returns the state after each token."""
        texts, length = tokens.shape
        places = cache.lengths[:, None] + np.arange(length)
        each = np.arange(texts)[:, None]
        x = tc.add(self.words[tokens], self.places[places])
        for keys, values, layer in zip(cache.keys, cache.values, self.layers, strict=True):
            first_norm, second_norm, project, mix, widen, narrow = layer
            qkv = project(layer_norm(x, *first_norm, self.eps)).reshape(texts, length, 3, self.heads, -1)
            keys[each, :, :, places], values[each, :, places] = qkv[:, :, 1], qkv[:, :, 2]
            tc.add(x, mix(self.attend(qkv[:, :, 0], keys, values, places)), out=x)
            tc.add(x, narrow(gelu(widen(layer_norm(x, *second_norm, self.eps)))), out=x)
        cache.lengths += counts
        return x

    def attend(self, queries: Array, keys: Array, values: Array, places: Array) -> Array:
        """A block of queries at a time, so that memory grows only with the length of the text.

        Later tokens get weights of exactly zero. They come last in each sum, and so do not change it.
        """
        mixed = np.empty(queries.shape, np.float32)
        for start in range(0, places.shape[1], QUERIES_AT_ONCE):
            block = np.s_[:, start : start + QUERIES_AT_ONCE]
            own = places[block]
            seen = own.max() + 1
            scores = tc.matmul(queries[block].swapaxes(1, 2), keys[..., :seen])
            softmax(scores, self.head_size**-0.5, np.arange(seen), own[:, None, :, None], out=scores)
            tc.matmul(scores, values[:, :, :seen], out=mixed[block].swapaxes(1, 2))
        return mixed.reshape(*places.shape, -1)

    def logits(self, states: Array) -> Array:
        return self.vocabulary(layer_norm(states, *self.last_norm, self.eps))

    def generate(self, prompts: list[list[int]], steps: int) -> tuple[Array, Array]:
        """The most likely next token of each prompt, `steps` times over, and the logits that it was chosen from."""
        counts = np.array([len(prompt) for prompt in prompts])
        cache = Cache(self, len(prompts), counts.max() + steps)
        padded = np.array([prompt + [0] * (counts.max() - len(prompt)) for prompt in prompts])
        states = self.extend(cache, padded, counts)[np.arange(len(prompts)), counts - 1]
        tokens, logits = [], []
        for step in range(steps):
            logits.append(self.logits(states))
            tokens.append(tc.topk(logits[-1], 1)[1])
            if step + 1 < steps:
                states = self.extend(cache, tokens[-1], 1)[:, 0]
        return np.hstack(tokens), np.stack(logits, 1)
