"""R-PRM's two stages, on TRL: imitate good analyses, then prefer them to bad ones."""

from copy import deepcopy
from typing import Any

from datasets import Dataset  # type: ignore[import-untyped]
from transformers import PreTrainedTokenizerFast, Trainer
from trl.trainer.dpo_config import DPOConfig
from trl.trainer.dpo_trainer import DPOTrainer
from trl.trainer.sft_config import SFTConfig
from trl.trainer.sft_trainer import SFTTrainer

from stepvote_backend.training.recipes import Run, TrainError
from stepvote_backend.training.rows import ChatRow, Split, UnusableRow, check_length

Conversation = dict[str, list[dict[str, str]]]

# Over-long rows are already dropped, so TRL must cut none. Padding would only add work.
_NO_TRUNCATION_OR_PADDING: dict[str, Any] = {"max_length": None, "pad_to_multiple_of": None}


class _Chat:
    def __init__(self, run: Run, tokenizer: PreTrainedTokenizerFast, context: int) -> None:
        if not tokenizer.chat_template:
            raise TrainError(f"{run.model} has no chat template. Start from a chat model.")
        self._run = run
        self._tokenizer = tokenizer
        self._context = context
        self._control_tokens = [
            token.content for token in tokenizer.added_tokens_decoder.values() if token.special
        ]

    def example(self, row: ChatRow) -> Conversation:
        conversation = row.model_dump(exclude={"question"})
        for reply in conversation.keys() - {"prompt"}:
            self._check(conversation["prompt"] + conversation[reply])
        return conversation

    def _check(self, messages: list[dict[str, str]]) -> None:
        for message in messages:
            # The chat template would turn that text into the end of a turn, or the start of one.
            if any(token in message["content"] for token in self._control_tokens):
                raise UnusableRow("its text holds one of the model's control tokens")
        tokens = self._tokenizer.apply_chat_template(messages, return_dict=False)
        check_length(len(tokens), self._run, self._context)

    def _trainer_inputs(self, split: Split[Any]) -> dict[str, Any]:
        return {
            "processing_class": self._tokenizer,
            "train_dataset": Dataset.from_list(split.training),
            "eval_dataset": Dataset.from_list(split.validation) if split.validation else None,
        }


class Sft(_Chat):
    def trainer(self, model: Any, split: Split[Any], arguments: dict[str, Any]) -> Trainer:
        config = SFTConfig(**arguments, **_NO_TRUNCATION_OR_PADDING, completion_only_loss=True)
        return SFTTrainer(model, args=config, **self._trainer_inputs(split))

    def validation_metrics(self, metrics: dict[str, float]) -> dict[str, float]:
        return {"loss": metrics["eval_loss"], "token_accuracy": metrics["eval_mean_token_accuracy"]}


class Dpo(_Chat):
    def trainer(self, model: Any, split: Split[Any], arguments: dict[str, Any]) -> Trainer:
        # Under an adapter, the reference is the same model with the adapter switched off.
        reference = deepcopy(model).requires_grad_(False) if self._run.full else None
        config = DPOConfig(**arguments, **_NO_TRUNCATION_OR_PADDING)
        return DPOTrainer(model, reference, args=config, **self._trainer_inputs(split))

    def validation_metrics(self, metrics: dict[str, float]) -> dict[str, float]:
        return {"loss": metrics["eval_loss"], "pair_accuracy": metrics["eval_rewards/accuracies"]}
