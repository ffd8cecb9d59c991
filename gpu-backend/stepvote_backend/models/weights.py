"""Loads a checkpoint as a decoder body and a small head, running none of the checkpoint's code."""

import warnings
from typing import Any, cast

import torch
from torch import nn
from transformers import (
    MODEL_FOR_CAUSAL_LM_MAPPING,
    MODEL_FOR_SEQUENCE_CLASSIFICATION_MAPPING,
    MODEL_FOR_TOKEN_CLASSIFICATION_MAPPING,
    AutoTokenizer,
    PreTrainedConfig,
    PreTrainedTokenizerFast,
)

from stepvote_backend.errors import StartError
from stepvote_backend.inputs.formats import FORMATS, HeadKind
from stepvote_backend.models.checkpoint import Checkpoint
from stepvote_backend.models.device import Device
from stepvote_backend.models.hub import Source

_TOKENIZER_FILES = ("tokenizer.json", "tokenizer.model", "merges.txt")


def load_tokenizer(checkpoint: Checkpoint) -> PreTrainedTokenizerFast:
    for source in (checkpoint.adapter, checkpoint.base):
        if source and any((source.folder / file).is_file() for file in _TOKENIZER_FILES):
            tokenizer = AutoTokenizer.from_pretrained(
                source.folder, config=checkpoint.config, trust_remote_code=False
            )
            if FORMATS[checkpoint.format].head == "sequence":
                # The model's own padding token decides where its reward is read.
                tokenizer.pad_token_id = checkpoint.config.pad_token_id
            return cast(PreTrainedTokenizerFast, tokenizer)
    raise StartError(f"{checkpoint.base.name} has no tokenizer. Save one into the same folder.")


def load_model(checkpoint: Checkpoint, device: Device) -> Any:
    """The Transformers model, with any adapter merged in."""
    kind = FORMATS[checkpoint.format].head
    # Stored weights that the device's type would round wait on the CPU, to be rounded only once.
    is_staged = checkpoint.adapter and device.dtype not in (torch.float32, checkpoint.config.dtype)
    model, report = _model_class(checkpoint, kind).from_pretrained(
        checkpoint.base.fetch_weights(),
        config=checkpoint.config,
        dtype="auto" if is_staged else device.dtype,
        device_map="cpu" if is_staged else device.type,
        output_loading_info=True,
    )
    missing = set(report["missing_keys"])
    if checkpoint.adapter:
        adapted = _with_adapter(model, checkpoint.adapter)
        supplied = adapted.active_peft_config.modules_to_save or []
        missing = {key for key in missing if key.partition(".")[0] not in supplied}
        model = merge_adapter(adapted, device)
    if missing:
        raise StartError(
            f"{checkpoint.name} has no weights for {min(missing)}, "
            f"which the {checkpoint.format} format needs. Check --format."
        )
    return model.eval().requires_grad_(False)


def head_of(model: Any, kind: HeadKind, label_ids: list[int]) -> nn.Module:
    """The head in float32, since bfloat16 logits would round close scores into ties."""
    head: nn.Module
    if kind == "vocabulary":
        head = nn.Linear(model.config.hidden_size, len(label_ids), bias=False)
        head.weight = nn.Parameter(model.lm_head.weight[label_ids], requires_grad=False)
    else:
        head = model.v_head.summary if kind == "value" else model.score
    return head.float()


def merge_adapter(adapted: Any, device: Device) -> Any:
    """Merges in float32, a layer at a time, and returns the plain model in the device's type.

    An adapter's changes are small beside the weights, so a sum in bfloat16 would lose more of them.
    """
    from peft.tuners.tuners_utils import BaseTunerLayer

    for layer in adapted.modules():
        if isinstance(layer, BaseTunerLayer):
            cast(nn.Module, layer).to(device.type, torch.float32)
            layer.merge()
            layer.get_base_layer().to(device.dtype)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", message=".*already merged")
        # Unlike `unload`, this keeps a head that the adapter brings.
        model = adapted.merge_and_unload()
    # Not `model.to(dtype)`, which would also round the frequencies of the position embedding.
    for weight in model.parameters():
        weight.data = weight.data.to(device.type, device.dtype)
    return model.to(device.type)


def _with_adapter(model: Any, adapter: Source) -> Any:
    # Imported late because it adds seconds to every start.
    from peft import PeftModel

    if head := model.get_output_embeddings():
        # Merging into a tied head must leave the embeddings as they are.
        head.weight = nn.Parameter(head.weight.clone())
        model.config.tie_word_embeddings = False
    folder = adapter.fetch_weights()
    with warnings.catch_warnings():
        # PEFT would warn and carry on, and the base model would be served as if it were the PRM.
        warnings.filterwarnings("error", message=".*missing adapter keys")
        return PeftModel.from_pretrained(model, folder)


def _labels_in(adapter: Source) -> int | None:
    """The size of a head that the adapter brings, which its base's config knows nothing of."""
    from peft import load_peft_weights

    weights = load_peft_weights(str(adapter.fetch_weights()), device="cpu")
    return next((len(w) for name, w in weights.items() if name.endswith(".score.weight")), None)


def _model_class(checkpoint: Checkpoint, kind: HeadKind) -> Any:
    config = checkpoint.config
    if kind == "sequence":
        if checkpoint.adapter and (labels := _labels_in(checkpoint.adapter)):
            config.num_labels = labels
        if config.num_labels not in (1, 2):
            raise StartError(f"A reward is 1 or 2 labels, and the model has {config.num_labels}.")
        return MODEL_FOR_SEQUENCE_CLASSIFICATION_MAPPING[type(config)]
    if kind == "vocabulary":
        return MODEL_FOR_CAUSAL_LM_MAPPING[type(config)]
    classifier: Any = MODEL_FOR_TOKEN_CLASSIFICATION_MAPPING[type(config)]
    if kind == "classifier":
        if config.num_labels != 2:
            raise StartError(f"This format reads 2 labels, and the model has {config.num_labels}.")
        return classifier

    class RewardModel(classifier):  # type: ignore[misc]
        """The heads that Qwen and Skywork define in remote code, under the same weight names."""

        def __init__(self, config: PreTrainedConfig) -> None:
            super().__init__(config)
            size = config.hidden_size
            if kind == "mlp":
                self.score = nn.Sequential(nn.Linear(size, size), nn.ReLU(), nn.Linear(size, 2))
            else:
                del self.score
                self.v_head = nn.ModuleDict({"summary": nn.Linear(size, 1)})

    return RewardModel
