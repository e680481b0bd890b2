"""Downloads a SmolLM2 model and converts it to the format that llama.cpp reads."""

import json
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401 - teaches NumPy the bfloat16 that the weights come in
import numpy as np
from huggingface_hub import hf_hub_download
from safetensors import safe_open


def gguf_of(name: str, cache: Path) -> Path:
    """Return the model of that name on Hugging Face as a GGUF file of 4-bit weights."""
    path = cache / f"{name.replace('/', '--')}.q4_0.gguf"
    if not path.exists():
        unfinished = path.with_suffix(".part")
        convert(name, unfinished)
        unfinished.rename(path)
    return path


def convert(name: str, path: Path) -> None:
    config = json.loads(Path(hf_hub_download(name, "config.json")).read_bytes())
    if (config["model_type"], config["vocab_size"]) != ("llama", 49152):
        raise SystemExit(f"{name} is not a SmolLM2 model. Convert it yourself, and give --model the .gguf file.")
    heads, shared_heads = config["num_attention_heads"], config["num_key_value_heads"]
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_name(name)
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q4_0)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(shared_heads)
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    add_tokenizer(writer, json.loads(Path(hf_hub_download(name, "tokenizer.json")).read_bytes()))

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    with safe_open(hf_hub_download(name, "model.safetensors"), "numpy") as tensors:
        for key in tensors.offset_keys():
            tensor = tensors.get_tensor(key).astype(np.float32)
            if rotated := {"q_proj": heads, "k_proj": shared_heads}.get(key.split(".")[-2]):
                # Hugging Face rotates the two halves of a head together, and llama.cpp neighbouring rows.
                tensor = tensor.reshape(rotated, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
            kind = gguf.GGMLQuantizationType["F32" if tensor.ndim == 1 else "Q8_0" if "embed" in key else "Q4_0"]
            writer.add_tensor(f"{names[key.removesuffix('.weight')]}.weight", gguf.quantize(tensor, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def add_tokenizer(writer: gguf.GGUFWriter, tokenizer: dict[str, Any]) -> None:
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_add_bos_token(False)
