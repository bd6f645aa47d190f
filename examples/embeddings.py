"""Sentence embeddings from all-MiniLM-L6-v2, then int8 search: find a NumPy function by describing it."""

import argparse
import inspect
import json
import sys
from pathlib import Path

import numpy as np
import scipy.special
from huggingface_hub import snapshot_download
from safetensors.numpy import load_file
from stopwatch import race
from tokenizers import Padding, Tokenizer

import tensorcore as tc

Array = np.ndarray

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
QUERIES = ["values common to two arrays", "flip an image horizontally", "running total"]
BATCH = 32
MATCHES = 3
TOLERANCE = 1e-5  # The embeddings have unit length, and the two versions round differently.


class Encoder:
    """BERT's forward pass with mean pooling, in NumPy. Every array is float32, and is updated in place if it can be."""

    def __init__(self, folder: Path) -> None:
        config = json.loads((folder / "config.json").read_text())
        self.heads, self.eps = config["num_attention_heads"], config["layer_norm_eps"]
        self.layers = [f"encoder.layer.{i}" for i in range(config["num_hidden_layers"])]
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        self.weights = w = load_file(folder / "model.safetensors")
        self.words = w["embeddings.word_embeddings.weight"]
        self.places = w["embeddings.position_embeddings.weight"] + w["embeddings.token_type_embeddings.weight"][0]
        for layer in self.layers:
            for kind in ("weight", "bias"):
                query, key, value = (w.pop(f"{layer}.attention.self.{x}.{kind}") for x in ("query", "key", "value"))
                scale = (config["hidden_size"] / self.heads) ** -0.5
                w[f"{layer}.qkv.dense.{kind}"] = np.concatenate([query * scale, key, value])
        for name in w:
            if name.endswith("dense.weight"):
                w[name] = self.lay_out(w[name].T)

    def embed(self, sentences: list[str]) -> Array:
        """Unit vectors. Sentences of like length share a batch, so that there is little padding."""
        order = np.argsort([len(sentence) for sentence in sentences])
        vectors = np.empty((len(sentences), self.words.shape[1]), np.float32)
        for start in range(0, len(order), BATCH):
            chosen = order[start : start + BATCH]
            batch = self.tokenizer.encode_batch([sentences[i] for i in chosen], padding=Padding())
            ids, mask = np.array([e.ids for e in batch]), np.array([e.attention_mask for e in batch], np.float32)
            vectors[chosen] = self.forward(ids, mask)
        return vectors

    def forward(self, ids: Array, mask: Array) -> Array:
        count, length = ids.shape
        barrier = np.where(mask, np.float32(0), -np.inf)[:, None, None]
        x = self.norm(self.words[ids], self.places[:length], "embeddings").reshape(count * length, -1)
        mixed = np.empty_like(x)
        by_head = mixed.reshape(count, length, self.heads, -1).swapaxes(1, 2)
        for layer in self.layers:
            q, k, v = self.dense(x, f"{layer}.qkv").reshape(count, length, 3, self.heads, -1).transpose(2, 0, 3, 1, 4)
            self.attend(q, k, v, barrier, by_head)
            x = self.norm(self.dense(mixed, f"{layer}.attention.output"), x, f"{layer}.attention.output")
            hidden = self.activate(self.dense(x, f"{layer}.intermediate"))
            x = self.norm(self.dense(hidden, f"{layer}.output"), x, f"{layer}.output")
        return self.pool(x.reshape(count, length, -1), mask)

    def parameters(self, name: str) -> tuple[Array, Array]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def lay_out(self, matrix: Array) -> Array | tc.PackedMatrix:
        return np.ascontiguousarray(matrix)

    def dense(self, x: Array, name: str) -> Array:
        matrix, bias = self.parameters(f"{name}.dense")
        y = x @ matrix
        y += bias
        return y

    def attend(self, q: Array, k: Array, v: Array, barrier: Array, out: Array) -> None:
        scores = q @ k.mT
        scores += barrier
        scores -= scores.max(axis=-1, keepdims=True)
        np.exp(scores, out=scores)
        scores /= scores.sum(axis=-1, keepdims=True)
        np.matmul(scores, v, out=out)

    def norm(self, x: Array, residual: Array, name: str) -> Array:
        gain, bias = self.parameters(f"{name}.LayerNorm")
        x += residual
        x -= x.mean(axis=-1, keepdims=True)
        x *= (np.vecdot(x, x)[..., None] / x.shape[-1] + self.eps) ** -0.5
        x *= gain
        x += bias
        return x

    def activate(self, x: Array) -> Array:
        gate = x * 0.5**0.5
        scipy.special.erf(gate, out=gate)
        gate += 1
        gate *= 0.5
        x *= gate
        return x

    def pool(self, x: Array, mask: Array) -> Array:
        total = (mask[:, None] @ x)[:, 0]
        return total / np.linalg.norm(total, axis=1, keepdims=True)

    def nearest(self, queries: Array, rows: Array) -> tuple[Array, Array]:
        # Exact, since no sum of 384 products of int8 values reaches 2**24.
        scores = queries.astype(np.float32) @ rows.astype(np.float32).T
        best = np.argsort(-scores, kind="stable")[:, :MATCHES]
        return np.take_along_axis(scores, best, 1), best


@tc.fuse
def softmax(x: Array, barrier: Array) -> Array:
    x = x + barrier
    e = np.exp(x - x.max(axis=-1, keepdims=True))
    return e / e.sum(axis=-1, keepdims=True)


@tc.fuse
def layer_norm(x: Array, residual: Array, gain: Array, bias: Array, eps: float) -> Array:
    x = x + residual
    centred = x - x.mean(axis=-1, keepdims=True)
    return centred * ((centred**2).mean(axis=-1, keepdims=True) + eps) ** -0.5 * gain + bias


@tc.fuse
def gelu(x: Array) -> Array:
    return 0.5 * x * (1 + tc.erf(x * 0.5**0.5))


@tc.fuse
def pooled(x: Array, mask: Array) -> Array:
    total = (x * mask[..., None]).sum(axis=1)
    return total / np.sqrt((total**2).sum(axis=1, keepdims=True))


class TensorcoreEncoder(Encoder):
    """The same pass, with tensorcore's arithmetic."""

    def lay_out(self, matrix: Array) -> Array | tc.PackedMatrix:
        return tc.pack(matrix)

    def dense(self, x: Array, name: str) -> Array:
        return tc.gemm(x, *self.parameters(f"{name}.dense"))

    def attend(self, q: Array, k: Array, v: Array, barrier: Array, out: Array) -> None:
        scores = tc.matmul(q, k.mT)
        tc.matmul(softmax(scores, barrier, out=scores), v, out=out)

    def norm(self, x: Array, residual: Array, name: str) -> Array:
        return layer_norm(x, residual, *self.parameters(f"{name}.LayerNorm"), self.eps, out=x)

    def activate(self, x: Array) -> Array:
        return gelu(x, out=x)

    def pool(self, x: Array, mask: Array) -> Array:
        return pooled(x, mask)

    def nearest(self, queries: Array, rows: Array) -> tuple[Array, Array]:
        return tc.search(queries, rows, MATCHES)


def summaries() -> dict[str, str]:
    """The first paragraph of each NumPy function's docstring, after any signature."""
    found = {}
    for name in sorted(np.__all__):
        function = getattr(np, name)
        if inspect.isroutine(function) or isinstance(function, np.ufunc):
            paragraphs = [" ".join(part.split()) for part in inspect.getdoc(function).split("\n\n")]
            found[name] = next(part for part in paragraphs if "(" not in part.split()[0])
    return found


def search(encoder: Encoder, queries: list[str], sentences: list[str]) -> tuple[Array, Array, tuple[Array, Array]]:
    """The embeddings of the queries and sentences, their int8 codes, and the sentences nearest to each."""
    vectors = encoder.embed(queries + sentences)
    codes = np.rint(vectors * (127 / abs(vectors).max())).astype(np.int8)
    return vectors, codes, encoder.nearest(codes, codes[len(queries) :])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("queries", nargs="*", default=QUERIES)
    parser.add_argument("--model", type=Path, help=f"a folder with the files of {MODEL}; by default it is downloaded")
    args = parser.parse_args()
    files = ["config.json", "tokenizer.json", "model.safetensors"]
    folder = args.model or Path(snapshot_download(MODEL, allow_patterns=files))
    if missing := [name for name in files if not (folder / name).is_file()]:
        parser.error(f"{folder} lacks {', '.join(missing)}")
    plain, ours = Encoder(folder), TensorcoreEncoder(folder)
    corpus, queries = summaries(), args.queries
    names, sentences = list(corpus), list(corpus.values())

    (expected, _, _), (vectors, codes, (scores, best)) = race(
        f"Embedding and matching {len(queries + sentences)} sentences",
        {
            "NumPy and SciPy": lambda: search(plain, queries, sentences),
            "tensorcore": lambda: search(ours, queries, sentences),
        },
    )
    for query, row in zip(queries, best, strict=False):
        print(f"{query!r}: {', '.join(names[i] for i in row)}")

    error = abs(vectors - expected).max()
    if not error <= TOLERANCE:
        sys.exit(f"The embeddings differ from NumPy's by {error:.1e}.")
    if not np.array_equal((scores, best), plain.nearest(codes, codes[len(queries) :])):
        sys.exit("The int8 matches differ from NumPy's.")
    print(f"The embeddings are within {error:.1e} of NumPy's, and the int8 matches are exact.")

    sample = list(enumerate(queries + sentences))[::10]
    same_ours, same_plain = (
        sum(encoder.embed([sentence]).tobytes() == batched[i].tobytes() for i, sentence in sample)
        for encoder, batched in ((ours, vectors), (plain, expected))
    )
    print(f"Same bits alone as in a padded batch, of {len(sample)}: tensorcore {same_ours}, NumPy {same_plain}.")
    if same_ours != len(sample):
        sys.exit("An embedding depends on its batch.")


if __name__ == "__main__":
    main()
