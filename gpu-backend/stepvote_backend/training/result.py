"""What a finished run reports, as JSON or as text."""

import shlex
from pathlib import Path

from pydantic import BaseModel

from stepvote_backend.training.recipes import Run


class Dropped(BaseModel):
    reason: str
    rows: int
    first_line: int

    def __str__(self) -> str:
        return f"Dropped {self.rows}, the first at line {self.first_line}: {self.reason}."


class RowCounts(BaseModel):
    training: int
    validation: int
    dropped: list[Dropped]

    def __str__(self) -> str:
        used = f"Rows: {self.training} for training, {self.validation} for validation."
        return "\n".join([used, *map(str, self.dropped)])


class Result(BaseModel):
    rows: RowCounts
    steps: int
    first_loss: float
    last_loss: float
    validation: dict[str, float] | None

    def __str__(self) -> str:
        metrics = [
            f"{name.replace('_', ' ')} {value:.3f}"
            for name, value in (self.validation or {}).items()
        ]
        return (
            f"{self.rows}\n"
            f"Steps: {self.steps}. Loss: {self.first_loss:.3f} on the first batch, "
            f"{self.last_loss:.3f} on the last.\n"
            f"Validation: {', '.join(metrics) or 'none, as no question was held out'}."
        )


def serve_command(run: Run, folder: Path) -> str:
    if run.stage == "prm":
        return f"npx stepvote backend --model {shlex.quote(str(folder))}"
    return f"vllm serve {shlex.quote(str(folder))}"
