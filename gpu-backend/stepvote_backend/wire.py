"""The JSON that travels inside Triton's `request` and `response` tensors."""

from typing import Annotated, TypeVar

from pydantic import BaseModel, ConfigDict, FailFast, Field, ValidationError

from stepvote_backend.errors import CallError
from stepvote_backend.inputs.formats import Judged

MAX_BYTES = 32 * 2**20


class Call(BaseModel):
    """A question and the candidates to score against it."""

    model_config = ConfigDict(strict=True)

    question: str
    # Without `FailFast`, a list of a million wrong items would be reported a million times.
    history: Annotated[list[str], FailFast()] = []
    candidates: Annotated[
        list[Annotated[list[str], Field(min_length=1, max_length=1024), FailFast()]],
        Field(min_length=1, max_length=1024),
        FailFast(),
    ]
    judges: Judged | None = None
    """What the caller expects a score for. A model that judges the other refuses the call."""
    timeout_ms: Annotated[float, Field(allow_inf_nan=False)] = 30_000
    cache_scope: str | None = None


class Reply(BaseModel):
    """A score for each step, or from an outcome model for each candidate, and what they took."""

    scores: list[list[float]]
    tokens: int
    windowed: list[int]
    dropped_turns: int
    version: str


Schema = TypeVar("Schema", bound=BaseModel)


def parse(schema: type[Schema], body: bytes | str) -> Schema:
    if len(body) > MAX_BYTES:
        raise CallError("bad_request", f"the call is over {MAX_BYTES} bytes")
    try:
        return schema.model_validate_json(body)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        path = ".".join(map(str, first["loc"])) or "body"
        raise CallError("bad_request", f"{path}: {first['msg']}") from None
