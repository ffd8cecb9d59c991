"""Reads a training file, and divides its rows into training, validation and dropped."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, ValidationError

from stepvote_backend.training.recipes import Run, TrainError
from stepvote_backend.training.result import Dropped, RowCounts

Example = TypeVar("Example")

# With fewer, holding one out would cost half of the data or all of it.
MIN_QUESTIONS_TO_VALIDATE = 3


class Strict(BaseModel):
    model_config = ConfigDict(strict=True)


class Row(Strict):
    question: Annotated[str, Field(pattern=r"\S")]


class Solution(Row):
    steps: Annotated[list[str], Field(min_length=1)]


class StepRow(Solution):
    error_steps: list[NonNegativeInt]


class OutcomeRow(Solution):
    correct: bool


class Message(Strict):
    role: Literal["system", "user", "assistant"]
    content: str


class AssistantMessage(Message):
    role: Literal["assistant"]


Reply = Annotated[list[AssistantMessage], Field(min_length=1, max_length=1)]


class ChatRow(Row):
    prompt: Annotated[list[Message], Field(min_length=1)]


class AnalysisRow(ChatRow):
    completion: Reply


class PairRow(ChatRow):
    chosen: Reply
    rejected: Reply


_SCHEMAS: dict[str, type[Row]] = {"prm": StepRow, "sft": AnalysisRow, "dpo": PairRow}
_HINTS = {
    "correct": "--outcome-only learns from `correct`: whether the final answer is right.",
    "error_steps": "It lists the faulty steps, counting from 0, and is [] for a sound solution.",
}


class UnusableRow(Exception):
    """A well-formed row that cannot be trained on. The message says why."""


@dataclass(frozen=True)
class Split(Generic[Example]):
    training: list[Example]
    validation: list[Example]
    rows: RowCounts


def read_rows(file: Path, run: Run) -> dict[int, Row]:
    """The file's rows by line number."""
    schema = OutcomeRow if run.outcome_only else _SCHEMAS[run.stage]
    try:
        lines = file.read_text(encoding="utf-8-sig").split("\n")
    except UnicodeDecodeError:
        raise TrainError(f"{file} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise TrainError(f"Cannot read {file}: {error.strerror}.") from None
    rows = {
        number: _parse(schema, line, f"{file}, line {number}")
        for number, line in enumerate(lines, start=1)
        if line.strip()
    }
    if not rows:
        raise TrainError(f"{file} has no rows.")
    return rows


def _parse(schema: type[Row], line: str, where: str) -> Row:
    try:
        return schema.model_validate_json(line)
    except ValidationError as error:
        first = error.errors()[0]
    if not first["loc"]:
        raise TrainError(f"{where} is not a JSON object. The file needs one on each line.")
    field = ".".join(map(str, first["loc"]))
    problem = "Must not be blank" if first["type"] == "string_pattern_mismatch" else first["msg"]
    raise TrainError(f"{where}: {field}: {problem}. {_HINTS.get(str(first['loc'][0]), '')}".strip())


def fingerprint(rows: dict[int, Row]) -> str:
    """Changes with what is trained on, and not with how the file is named or saved."""
    digest = hashlib.sha256()
    for row in rows.values():
        digest.update(row.model_dump_json().encode())
    return digest.hexdigest()


def check_length(tokens: int, run: Run, context: int) -> None:
    """A row is dropped and never cut, since its label or verdict comes at its end."""
    if tokens > context:
        raise UnusableRow(f"longer than the model's context of {context} tokens")
    if tokens > run.max_tokens:
        raise UnusableRow(f"longer than --max-tokens {run.max_tokens}")


def split_rows(rows: dict[int, Row], prepare: Callable[[Any], Example], run: Run) -> Split[Example]:
    """Makes an example of each row for which `prepare` does not raise `UnusableRow`."""
    examples: list[tuple[str, Example]] = []
    dropped: dict[str, Dropped] = {}
    for line, row in rows.items():
        try:
            examples.append((" ".join(row.question.casefold().split()), prepare(row)))
        except UnusableRow as error:
            reason = str(error)
            dropped.setdefault(reason, Dropped(reason=reason, rows=0, first_line=line)).rows += 1
    if not examples:
        raise TrainError("\n".join(["No row is left to train on.", *map(str, dropped.values())]))

    held = held_out({question for question, _ in examples}, run.validation, run.seed)
    training = [example for question, example in examples if question not in held]
    validation = [example for question, example in examples if question in held]
    counts = RowCounts(
        training=len(training), validation=len(validation), dropped=[*dropped.values()]
    )
    return Split(training, validation, counts)


def held_out(questions: set[str], share: float, seed: int) -> set[str]:
    """About `share` of the questions: at least one, and never all."""
    if share == 0 or len(questions) < MIN_QUESTIONS_TO_VALIDATE:
        return set()
    count = min(max(round(share * len(questions)), 1), len(questions) - 1)
    order = sorted(questions, key=lambda text: hashlib.sha256(f"{seed} {text}".encode()).digest())
    return set(order[:count])
