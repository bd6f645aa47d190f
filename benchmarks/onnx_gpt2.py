"""GPT-2 as a graph of ONNX Runtime's fused operators, which is the form that its own optimiser gives the model."""

import json
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file


def build(folder: Path) -> onnx.ModelProto:
    """It takes `tokens`, `places` and `past0` and so on, and gives `logits`, `present0` and so on."""
    config = json.loads((folder / "config.json").read_text())
    weights = {name.removeprefix("transformer."): x for name, x in load_file(folder / "model.safetensors").items()}
    weights["vocabulary"] = np.ascontiguousarray(weights["wte.weight"].T)
    heads, layers, nodes = config["n_head"], range(config["n_layer"]), []

    def add(operator: str, *inputs: str, more: tuple[str, ...] = (), **attributes: object) -> str:
        domain = "com.microsoft" if operator in ("Attention", "FastGelu") else ""
        name = f"{operator}{len(nodes)}"
        nodes.append(helper.make_node(operator, inputs, [name, *more], name, domain=domain, **attributes))
        return name

    def norm(x: str, name: str) -> str:
        return add("LayerNormalization", x, f"{name}.weight", f"{name}.bias", epsilon=config["layer_norm_epsilon"])

    def dense(x: str, name: str) -> str:
        return add("Add", add("MatMul", x, f"{name}.weight"), f"{name}.bias")

    x = add("Add", add("Gather", "wte.weight", "tokens"), add("Gather", "wpe.weight", "places"))
    for i in layers:
        inputs = norm(x, f"h.{i}.ln_1"), f"h.{i}.attn.c_attn.weight", f"h.{i}.attn.c_attn.bias", "", f"past{i}"
        mixed = add("Attention", *inputs, more=(f"present{i}",), num_heads=heads, unidirectional=1)
        x = add("Add", x, dense(mixed, f"h.{i}.attn.c_proj"))
        wide = add("MatMul", norm(x, f"h.{i}.ln_2"), f"h.{i}.mlp.c_fc.weight")
        x = add("Add", x, dense(add("FastGelu", wide, f"h.{i}.mlp.c_fc.bias"), f"h.{i}.mlp.c_proj"))
    nodes.append(helper.make_node("MatMul", [norm(x, "ln_f"), "vocabulary"], ["logits"], "last"))

    def floats(name: str, *shape: object) -> onnx.ValueInfoProto:
        return helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)

    size = config["n_embd"] // heads
    inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, ["texts", "new"]) for name in ("tokens", "places")]
    inputs += [floats(f"past{i}", 2, "texts", heads, "old", size) for i in layers]
    outputs = [floats("logits", "texts", "new", config["vocab_size"])]
    outputs += [floats(f"present{i}", 2, "texts", heads, "all", size) for i in layers]
    used = {name for node in nodes for name in node.input}
    constants = [numpy_helper.from_array(x, name) for name, x in weights.items() if name in used]
    versions = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(
        helper.make_graph(nodes, "gpt2", inputs, outputs, constants), opset_imports=versions, ir_version=8
    )
