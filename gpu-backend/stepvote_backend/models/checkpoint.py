"""Works out what a model is, and which format it reads, before its weights are downloaded."""

import re
from dataclasses import dataclass
from pathlib import Path

from transformers import AutoConfig, PreTrainedConfig

from stepvote_backend.console import say
from stepvote_backend.errors import StartError
from stepvote_backend.inputs.formats import FORMATS
from stepvote_backend.models.hub import Source

# The model types whose forward pass engine/decoder.py implements.
ARCHITECTURES = ("llama", "mistral", "qwen2", "qwen3")

ALIASES = {
    "starter": "HuggingFaceTB/SmolLM2-135M-Instruct",
    "versaprm": "UW-Madison-Lee-Lab/VersaPRM",
}

TRAINING_RECORD = "stepvote-training.json"

# Copies of VersaPRM's own checkpoints: in the Hub's cache, or in a folder named as they are.
_VERSAPRM_FOLDER = re.compile(
    r"UW-Madison-Lee-Lab\W*_*VersaPRM[\w.-]*(/snapshots/\w+)?$"
    r"|(^|/)VersaPRM(-Base-[38]B|-Aug|-(Math|Small)-Subset)?$",
    re.IGNORECASE,
)

_FORMAT_BY_ARCHITECTURE = {
    r"Qwen2ForProcessRewardModel": "qwen",
    r"Qwen2ForPrmModel": "skywork",
    r"\w+ForSequenceClassification": "outcome",
}
_FORMAT_BY_NAME = {
    r"skywork.*prm": "skywork",
    r"math-shepherd-mistral.*prm": "math-shepherd",
    r"llama3\.1-8b-prm-(deepseek|mistral)-data": "rlhflow",
    r"qwen2\.5-math-.*-instruct-prm-0\.2": "trl-paragraphs",
    r"versaprm|\b(llama|qwen)-prm800k": "versaprm",
}


@dataclass(frozen=True)
class Checkpoint:
    name: str
    format: str
    config: PreTrainedConfig
    base: Source
    adapter: Source | None


def resolve_checkpoint(model: str, format: str | None) -> Checkpoint:
    """`model` is an alias, a Hub name or a folder, of full weights or of a PEFT adapter."""
    base = source = Source.find(ALIASES.get(model, model))
    adapter = None
    if adapter_config := source.read_json("adapter_config.json"):
        adapter, base = source, _base_of(source, adapter_config.get("base_model_name_or_path"))
    config = _config(base)

    short_name = source.folder.name if source.is_local else source.name.rpartition("/")[2]
    alias = next((alias for alias, name in ALIASES.items() if name == source.name), None)
    names = [short_name, Path(base.name).name]
    if adapter_config and adapter_config.get("task_type") == "SEQ_CLS":
        format = format or "outcome"
    format = format or alias or _trained_format(source) or _detect_format(names, config)
    format = format or _fallback_format(source, config)
    if format == "versaprm" and _is_versaprm_release(source):
        format = "versaprm-mmlu"
    return Checkpoint(alias or short_name, format, config, base, adapter)


def _is_versaprm_release(source: Source) -> bool:
    if not source.is_local:
        return source.name.lower().startswith("uw-madison-lee-lab/versaprm")
    is_trained_here = (source.folder / TRAINING_RECORD).exists()
    return not is_trained_here and bool(_VERSAPRM_FOLDER.search(source.folder.as_posix()))


def _base_of(adapter: Source, name: str | None) -> Source:
    where = f"base_model_name_or_path in the adapter_config.json of {adapter.name}"
    if not name:
        raise StartError(f"Set {where}.")
    try:
        return Source.find(name)
    except StartError as error:
        raise StartError(f"{error}\nThat name is the {where}.") from None


def _config(source: Source) -> PreTrainedConfig:
    fields = source.read_json("config.json")
    if fields is None:
        raise StartError(f"{source.name} holds no model: it has no config.json.")
    if fields.get("model_type") not in ARCHITECTURES or fields.get("hidden_act", "silu") != "silu":
        raise StartError(
            f"{source.name} is a {fields.get('model_type')} model, "
            f"and the engine runs these: {', '.join(ARCHITECTURES)}."
        )
    if fields.get("quantization_config"):
        raise StartError(f"{source.name} is quantised. Pass the original weights as --model.")
    config: PreTrainedConfig = AutoConfig.from_pretrained(source.folder, trust_remote_code=False)
    return config


def _trained_format(source: Source) -> str | None:
    """The format of a folder that `stepvote train` wrote, from its record and not its name."""
    record = source.read_json(TRAINING_RECORD) if source.is_local else None
    if record is None:
        return None
    if record["settings"]["stage"] != "prm":
        raise StartError(
            f"{source.name} writes analyses, so it is no model for this back end. "
            "Serve it on an OpenAI-compatible server, as a generative scorer."
        )
    return "versaprm"


def _detect_format(names: list[str], config: PreTrainedConfig) -> str | None:
    for architecture in config.architectures or []:
        for pattern, format in _FORMAT_BY_ARCHITECTURE.items():
            if re.fullmatch(pattern, architecture):
                return format
    for name in names:
        for pattern, format in _FORMAT_BY_NAME.items():
            if re.search(pattern, name, re.IGNORECASE):
                return format
    return None


def _fallback_format(source: Source, config: PreTrainedConfig) -> str:
    """Assumes VersaPRM's format for a local language model, and refuses any other model."""
    choices = ", ".join(FORMATS)
    is_language_model = all(name.endswith("ForCausalLM") for name in config.architectures or [])
    if not (source.is_local and is_language_model):
        raise StartError(
            f"Cannot tell which input format {source.name} was trained on. "
            f"Pass --format with one of: {choices}."
        )
    say(
        f"{source.name} does not name its format, so it is read as VersaPRM's. "
        f"If it was trained on another, pass --format with one of: {choices}."
    )
    return "versaprm"
