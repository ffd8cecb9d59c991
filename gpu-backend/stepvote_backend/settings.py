"""What the operator chose to serve."""

from dataclasses import dataclass

DEFAULT_MAX_TOKENS = 65_536


@dataclass(frozen=True)
class Settings:
    model: str | None = None
    format: str | None = None
    max_tokens: int = DEFAULT_MAX_TOKENS
