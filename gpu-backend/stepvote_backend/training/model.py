"""Loads the model to train, as the back end loads it, and saves it with any adapter merged in."""

import json
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, PeftModel, get_peft_model
from transformers import PreTrainedTokenizerFast, set_seed

from stepvote_backend.models.checkpoint import Checkpoint, resolve_checkpoint
from stepvote_backend.models.device import Device
from stepvote_backend.models.weights import load_model, merge_adapter
from stepvote_backend.training.recipes import Run, TrainError

FORMAT = "versaprm"


def resolve_initial_checkpoint(run: Run) -> Checkpoint:
    # Every stage trains a language model with its own head, which is what this format loads.
    initial = resolve_checkpoint(run.model, FORMAT)
    for architecture in initial.config.architectures or []:
        if not architecture.endswith("ForCausalLM"):
            raise TrainError(
                f"{run.model} is a {architecture}. Training starts from a language model, "
                "or from a PRM that is one, such as VersaPRM."
            )
    return initial


def load_trainable(initial: Checkpoint, run: Run, device: Device) -> Any:
    """Loads the model with its own adapter merged in, and adds a new LoRA unless `run.full`."""
    # Updates as small as those to full weights would round to nothing in bfloat16.
    model = load_model(initial, replace(device, dtype=torch.float32) if run.full else device)
    if run.full:
        return model.requires_grad_(True)
    set_seed(run.seed)
    lora = LoraConfig(
        task_type="CAUSAL_LM", r=16, lora_alpha=32, lora_dropout=0.1, target_modules="all-linear"
    )
    return get_peft_model(model, lora)


def save_merged(
    model: Any, tokenizer: PreTrainedTokenizerFast, initial: Checkpoint, device: Device, to: Path
) -> None:
    """Saves a self-contained folder, so that it can be moved to the machine that serves."""
    if isinstance(model, PeftModel):
        model = merge_adapter(model, device)
    # The Trainer turned this off, and generation would be slow without it.
    model.config.use_cache = True
    model.to(device.dtype).save_pretrained(to)
    tokenizer.save_pretrained(to, save_jinja_files=False)

    # Transformers 5 moves these under rope_parameters. Servers that look for them where they
    # were would fall back on defaults, and get every position wrong.
    original = initial.base.read_json("config.json") or {}
    rope = {key: original[key] for key in ("rope_theta", "rope_scaling") if key in original}
    config = to / "config.json"
    config.write_text(json.dumps(json.loads(config.read_bytes()) | rope, indent=2))

    # safetensors writes for its owner alone, and a container serves as another user.
    for weights in to.glob("*.safetensors"):
        shutil.copymode(config, weights)
