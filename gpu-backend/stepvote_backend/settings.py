"""What the operator chose to serve."""

from dataclasses import dataclass
from typing import Literal

DEFAULT_MAX_TOKENS = 65_536

Precision = Literal["bf16", "fp8"]


@dataclass(frozen=True)
class Settings:
    model: str | None = None
    format: str | None = None
    max_tokens: int = DEFAULT_MAX_TOKENS
    precision: Precision = "bf16"
    """A device without bfloat16 takes float32 in its place."""
    cache_gb: int | None = None
    plain: bool = False
    """Keeps a GPU on the plain path."""
