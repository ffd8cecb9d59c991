"""What a stage of training has to supply. The rest is the same for all three."""

from typing import Any, Protocol

from transformers import Trainer

from stepvote_backend.training.rows import Split


class Stage(Protocol):
    def example(self, row: Any) -> Any:
        """What the trainer takes for one row. Raises `UnusableRow` to drop the row."""

    def trainer(self, model: Any, split: Split[Any], arguments: dict[str, Any]) -> Trainer:
        """`arguments` are the `TrainingArguments` that all stages share."""

    def validation_metrics(self, metrics: dict[str, float]) -> dict[str, float]:
        """Picks and renames the trainer's evaluation metrics for the run's report."""
