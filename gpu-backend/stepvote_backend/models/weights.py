"""Loads a checkpoint as a decoder body and a small head, running none of the checkpoint's code."""

import warnings
from typing import Any, cast

from torch import nn
from transformers import (
    MODEL_FOR_CAUSAL_LM_MAPPING,
    MODEL_FOR_TOKEN_CLASSIFICATION_MAPPING,
    AutoTokenizer,
    PreTrainedConfig,
    PreTrainedTokenizerFast,
)

from stepvote_backend.errors import StartError
from stepvote_backend.inputs.formats import FORMATS, HeadKind
from stepvote_backend.models.checkpoint import Checkpoint
from stepvote_backend.models.hub import Source
from stepvote_backend.models.memory import Device

_TOKENIZER_FILES = ("tokenizer.json", "tokenizer.model", "merges.txt")


def load_tokenizer(checkpoint: Checkpoint) -> PreTrainedTokenizerFast:
    for source in (checkpoint.adapter, checkpoint.base):
        if source and any((source.folder / file).is_file() for file in _TOKENIZER_FILES):
            tokenizer = AutoTokenizer.from_pretrained(
                source.folder, config=checkpoint.config, trust_remote_code=False
            )
            return cast(PreTrainedTokenizerFast, tokenizer)
    raise StartError(f"{checkpoint.base.name} has no tokenizer. Save one into the same folder.")


def load_model(checkpoint: Checkpoint, device: Device) -> Any:
    """The Transformers model, with any adapter merged in."""
    kind = FORMATS[checkpoint.format].head
    model, report = _model_class(checkpoint.config, kind).from_pretrained(
        checkpoint.base.fetch_weights(),
        config=checkpoint.config,
        dtype=device.dtype,
        device_map=device.type,
        output_loading_info=True,
    )
    missing = set(report["missing_keys"])
    if checkpoint.adapter:
        model, supplied = _merge(model, checkpoint.adapter)
        missing = {key for key in missing if key.partition(".")[0] not in supplied}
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


def _merge(model: Any, adapter: Source) -> tuple[Any, list[str]]:
    """Returns the model with the adapter merged in, and the adapter's `modules_to_save`."""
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
        adapted = PeftModel.from_pretrained(model, folder)
    return adapted.merge_and_unload(), adapted.active_peft_config.modules_to_save or []


def _model_class(config: PreTrainedConfig, kind: HeadKind) -> Any:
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
