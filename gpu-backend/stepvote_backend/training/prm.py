"""VersaPRM's recipe: two-class cross-entropy on the logits of - and + at each step's marker."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, linear
from transformers import EvalPrediction, PreTrainedTokenizerFast, Trainer, TrainingArguments

from stepvote_backend.inputs.encoder import Encoder
from stepvote_backend.inputs.formats import FORMATS
from stepvote_backend.training.model import FORMAT
from stepvote_backend.training.recipes import Run
from stepvote_backend.training.rows import OutcomeRow, Split, StepRow, UnusableRow, check_length

BAD, GOOD = 0, 1
UNLABELLED = -100


@dataclass(frozen=True)
class LabelledTokens:
    tokens: list[int]
    labels: dict[int, int]
    """The label at each score position in `tokens`."""


class Prm:
    def __init__(self, run: Run, tokenizer: PreTrainedTokenizerFast, context: int) -> None:
        self._run = run
        self._context = context
        self._encoder = Encoder(FORMATS[FORMAT], tokenizer)

    def example(self, row: StepRow | OutcomeRow) -> LabelledTokens:
        tokens = self._encoder.prompt(row.question)
        labels: dict[int, int] = {}
        for index, label in enumerate(step_labels(row)):
            encoded = self._encoder.step(row.steps[index], index + 1, first=index == 0)
            labels |= {len(tokens) + offset: label for offset in encoded.score_positions}
            tokens += encoded.tokens
        check_length(len(tokens), self._run, self._context)
        return LabelledTokens(tokens, labels)

    def trainer(self, model: Any, split: Split[Any], arguments: dict[str, Any]) -> Trainer:
        return MarkerTrainer(
            self._encoder.label_ids,
            model=model,
            args=TrainingArguments(**arguments, remove_unused_columns=False),
            data_collator=collate,
            train_dataset=split.training,
            eval_dataset=split.validation,
            compute_metrics=compute_metrics,
        )

    def validation_metrics(self, metrics: dict[str, float]) -> dict[str, float]:
        names = {
            "eval_step_loss": "loss",
            "eval_good": "accuracy_on_good",
            "eval_bad": "accuracy_on_bad",
        }
        return {name: metrics[key] for key, name in names.items() if key in metrics}


def step_labels(row: StepRow | OutcomeRow) -> list[int]:
    """A label for each input step. Steps after the first fault are unlabelled and left out."""
    if isinstance(row, OutcomeRow):
        return [UNLABELLED] * (len(row.steps) - 1) + [GOOD if row.correct else BAD]
    if not row.error_steps:
        return [GOOD] * len(row.steps)
    first_fault = min(row.error_steps)
    if first_fault >= len(row.steps):
        raise UnusableRow("error_steps, which counts from 0, starts past the last step")
    return [GOOD] * first_fault + [BAD]


def collate(examples: list[LabelledTokens]) -> dict[str, Tensor]:
    # Padding on the right needs no mask: no real token can attend to it.
    tokens = torch.nn.utils.rnn.pad_sequence(
        [torch.tensor(example.tokens) for example in examples], batch_first=True
    )
    labels = torch.full_like(tokens, UNLABELLED)
    for row, example in zip(labels, examples, strict=True):
        row[list(example.labels)] = torch.tensor(list(example.labels.values()))
    return {"input_ids": tokens, "labels": labels}


class MarkerTrainer(Trainer):
    # The loss is a mean over the whole batch's labels, across gradient accumulation.
    loss_is_scaled_for_ga = True

    def __init__(self, label_ids: list[int], **arguments: Any) -> None:
        super().__init__(**arguments)
        self._label_ids = label_ids

    def compute_loss(
        self,
        model: Any,
        inputs: dict[str, Any],
        return_outputs: bool = False,
        num_items_in_batch: Any = None,
    ) -> Any:
        with self.accelerator.autocast():
            hidden = model.get_decoder()(inputs["input_ids"], use_cache=False).last_hidden_state
        # Two rows of the head, in float32, as the engine uses them.
        head = model.get_output_embeddings().weight[self._label_ids]
        logits = linear(hidden.float(), head.float())
        total = cross_entropy(logits.flatten(0, 1), inputs["labels"].flatten(), reduction="sum")
        loss = total / num_items_in_batch
        return (loss, {"logits": logits}) if return_outputs else loss


def compute_metrics(prediction: EvalPrediction) -> dict[str, float]:
    """Loss and per-class accuracy. Most steps are good, so overall accuracy would mislead."""
    logits, labels = torch.tensor(prediction.predictions), torch.tensor(prediction.label_ids)
    predicted = logits.argmax(-1)
    accuracies = {
        name: (predicted[labels == label] == label).float().mean().item()
        for name, label in (("good", GOOD), ("bad", BAD))
        if (labels == label).any()
    }
    return {"step_loss": cross_entropy(logits.flatten(0, 1), labels.flatten()).item(), **accuracies}
