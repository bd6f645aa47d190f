"""Continue some texts with distilgpt2, and check that the logits have the same bits however they are computed."""

import argparse
import sys
import time
from pathlib import Path

import numpy as np
from gpt2 import PRECISIONS, Cache, Gpt2
from huggingface_hub import snapshot_download
from tokenizers import Tokenizer

MODEL = "distilbert/distilgpt2"
PROMPTS = ["The best way to learn a language is", "In 1969, astronauts", "She opened the door, looked around, and"]


def check(model: Gpt2, prompts: list[list[int]], tokens: np.ndarray, logits: np.ndarray) -> None:
    for prompt, own, batched in zip(prompts, tokens, logits, strict=True):
        if model.generate([prompt], len(own))[1].tobytes() != batched.tobytes():
            sys.exit("A text's logits depend on its batch.")
        text = np.array([[*prompt, *own[:-1]]])
        states = model.extend(Cache(model, 1, text.size), text, text.size)
        if model.logits(states[0, len(prompt) - 1 :]).tobytes() != batched.tobytes():
            sys.exit("A text's logits differ between prefill and decoding.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prompts", nargs="*", default=PROMPTS)
    parser.add_argument("--tokens", type=int, default=24, help="how many to add to each prompt")
    parser.add_argument("--model", type=Path, help=f"a folder with the files of {MODEL}; by default it is downloaded")
    args = parser.parse_args()
    files = ["config.json", "tokenizer.json", "model.safetensors"]
    folder = args.model or Path(snapshot_download(MODEL, allow_patterns=files))
    if missing := [name for name in files if not (folder / name).is_file()]:
        parser.error(f"{folder} lacks {', '.join(missing)}")
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
    prompts = [list(tokenizer.encode(prompt).ids) for prompt in args.prompts]

    for precision in PRECISIONS:
        model = Gpt2(folder, precision)
        if args.tokens < 1 or not all(0 < len(prompt) <= len(model.places) - args.tokens for prompt in prompts):
            parser.error(f"each prompt and its continuation need a token, and together at most {len(model.places)}")
        tokens, logits = model.generate(prompts, args.tokens)
        check(model, prompts, tokens, logits)
        start = time.perf_counter()
        model.generate(prompts[:1], args.tokens)
        print(f"{precision}, {args.tokens / (time.perf_counter() - start):.0f} tokens a second for one text")
        for prompt, own in zip(args.prompts, tokens, strict=True):
            print(f"  {prompt + tokenizer.decode(own.tolist())!r}")
    print("The logits have the same bits in prefill and decoding, alone and in a batch.")


if __name__ == "__main__":
    main()
