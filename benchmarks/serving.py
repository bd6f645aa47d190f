"""Times products with packed weights, and the examples' two models beside ONNX Runtime."""

import argparse
import functools
import sys
import tempfile
from pathlib import Path

import ml_dtypes
import numpy as np
import onnx
import onnx_gpt2
import onnxruntime
from huggingface_hub import hf_hub_download, snapshot_download
from onnxruntime.quantization import quantize_dynamic
from timing import best_of, race

import tensorcore as tc

sys.path.append(str(Path(__file__).parent.parent / "examples"))
import decode
import embeddings
import gpt2

FILES = ["config.json", "tokenizer.json", "model.safetensors"]
PROMPT, STEPS = 16, 32


def time_weights(rng: np.random.Generator) -> None:
    counts, depth, width = (1, 2, 6, 16), 2048, 65536
    print(f"| Rows by weights, ms | {' | '.join(map(str, counts))} | One row, GB/s |\n|---|--:|--:|--:|--:|--:|")
    matrix, rows = rng.integers(-127, 128, (depth, width), "i1"), rng.integers(-127, 128, (counts[-1], depth), "i1")
    for left, right in [("f4", "f4"), ("f4", "f2"), ("f4", ml_dtypes.bfloat16), ("f4", "i1"), ("i1", "i1")]:
        packed, x = tc.pack(matrix.astype(right)), rows.astype(left)
        np.testing.assert_array_equal(tc.matmul(x, packed, dtype="f4")[:, :99], rows.astype(int) @ matrix[:, :99])
        times = race(*(functools.partial(tc.matmul, x[:count], packed, dtype="f4") for count in counts), rounds=2)
        rate = matrix.size * packed.dtype.itemsize / times[0] / 1e9
        print(
            f"| {x.dtype} by {packed.dtype} | {' | '.join(f'{t * 1e3:.2f}' for t in times)} | {rate:.0f} |", flush=True
        )


def session(path: str | Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = tc.get_num_threads()
    return onnxruntime.InferenceSession(path, options)


def decode_with_onnx(model: onnxruntime.InferenceSession, tokens: np.ndarray, start: int, past: list) -> list:
    """Feeds the tokens one at a time, and returns the last logits and the cache."""
    for place in range(start, start + tokens.shape[1]):
        feed = {"tokens": tokens[:, place - start, None], "places": np.full((len(tokens), 1), place)}
        logits, *past = model.run(None, feed | {f"past{i}": x for i, x in enumerate(past)})
    return [logits[:, 0], *past]


def decode_with_ours(model: gpt2.Gpt2, tokens: np.ndarray, start: int, cache: gpt2.Cache) -> np.ndarray:
    cache.lengths[:] = start
    for i in range(tokens.shape[1]):
        logits = model.logits(model.extend(cache, tokens[:, i, None], 1)[:, 0])
    return logits


def time_decoding(rng: np.random.Generator) -> None:
    print("\n| distilgpt2, tokens a second | Batch | tensorcore | ONNX Runtime | Speed-up |\n|---|--:|--:|--:|--:|")
    folder = Path(snapshot_download(decode.MODEL, allow_patterns=FILES))
    with tempfile.TemporaryDirectory() as scratch:
        full, narrow = Path(scratch, "full.onnx"), Path(scratch, "narrow.onnx")
        onnx.save(onnx_gpt2.build(folder), full)
        options = {"DefaultTensorType": onnx.TensorProto.FLOAT}
        quantize_dynamic(full, narrow, ["MatMul", "Attention"], per_channel=True, extra_options=options)
        peers = {"float": session(full), "int8": session(narrow)}
    for precision in gpt2.PRECISIONS:
        model, peer = gpt2.Gpt2(folder, precision), peers["int8" if precision.startswith("int8") else "float"]
        for batch in (1, 8):
            prompts, rest = np.hsplit(rng.integers(0, len(model.words), (batch, PROMPT + STEPS)), [PROMPT])
            cache = gpt2.Cache(model, batch, PROMPT + STEPS)
            model.extend(cache, prompts, PROMPT)
            nothing = np.zeros((2, batch, model.heads, 0, model.head_size), "f4")
            past = decode_with_onnx(peer, prompts, 0, [nothing] * len(model.layers))[1:]
            ours = functools.partial(decode_with_ours, model, rest, PROMPT, cache)
            theirs = functools.partial(decode_with_onnx, peer, rest, PROMPT, past)
            if precision == "float32":
                np.testing.assert_allclose(ours(), theirs()[0], atol=1e-2)
            mine, other = (batch * STEPS / min(best_of(call, 0.6)[0] for _ in range(2)) for call in (ours, theirs))
            print(f"| {precision} | {batch} | {mine:.0f} | {other:.0f} | {mine / other:.2f} |", flush=True)


def time_query(rng: np.random.Generator) -> None:
    encoder = embeddings.TensorcoreEncoder(Path(snapshot_download(embeddings.MODEL, allow_patterns=FILES)))
    peer = session(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))
    ids, mask = rng.integers(1000, 20_000, (1, 16)), np.ones((1, 16), "f4")
    feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    total = peer.run(None, feed)[0].sum(1)
    np.testing.assert_allclose(encoder.forward(ids, mask), total / np.linalg.norm(total), atol=1e-5)
    ours, theirs = race(lambda: encoder.forward(ids, mask), lambda: peer.run(None, feed), rounds=5, budget=0.3)
    print(f"\nMiniLM, 16 tokens: {ours * 1e3:.2f} ms, and ONNX Runtime {theirs * 1e3:.2f} ms: {theirs / ours:.2f}")


def main() -> None:
    parts = {"weights": time_weights, "decoding": time_decoding, "query": time_query}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    for name in parser.parse_args().parts:
        parts[name](np.random.default_rng(0))


if __name__ == "__main__":
    main()
