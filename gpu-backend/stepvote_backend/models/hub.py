"""Finds a model's files in a folder or on the Hugging Face Hub."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download
from huggingface_hub.errors import (
    GatedRepoError,
    HFValidationError,
    LocalEntryNotFoundError,
    RepositoryNotFoundError,
)

from stepvote_backend.console import say
from stepvote_backend.errors import StartError

_METADATA = ["*.json", "*.jinja", "tokenizer.model", "merges.txt"]
_SAFETENSORS = ["model*.safetensors", "adapter_model.safetensors"]
_PICKLES = ["pytorch_model*.bin", "adapter_model.bin"]


@dataclass(frozen=True)
class Source:
    """A folder or Hub repository. Its config and tokenizer are on disk; its weights may not be."""

    name: str
    folder: Path
    is_local: bool

    @staticmethod
    def find(name: str) -> "Source":
        # Inside Triton, Python takes file names for ASCII, and other bytes must be escaped.
        folder = Path(os.fsdecode(name.encode(errors="surrogateescape"))).expanduser()
        if folder.is_dir():
            return Source(name, folder.resolve(), is_local=True)
        return Source(
            name, _fetch(name, _METADATA, "description", ["*config.json"]), is_local=False
        )

    def read_json(self, file: str) -> dict[str, Any] | None:
        path = self.folder / file
        try:
            return dict(json.loads(path.read_bytes())) if path.is_file() else None
        except (ValueError, TypeError) as error:
            raise StartError(f"{path} is not a JSON object: {error}") from None

    def fetch_weights(self) -> Path:
        """Returns the folder that holds the weights, after downloading them if need be."""
        return self.weight_files()[0].parent

    def weight_files(self) -> list[Path]:
        for patterns in (_SAFETENSORS, _PICKLES):
            folder = self.folder
            if not self.is_local:
                folder = _fetch(self.name, _METADATA + patterns, "weights", _SAFETENSORS + _PICKLES)
            if files := _matching(patterns, folder):
                return files
        raise StartError(f"{self.name} holds no weights as safetensors or PyTorch files.")


def _matching(patterns: list[str], folder: Path) -> list[Path]:
    return sorted(file for pattern in patterns for file in folder.glob(pattern))


def _fetch(name: str, patterns: list[str], what: str, any_of: list[str]) -> Path:
    """Asks the Hub unless the cache has `any_of`. Another program may have cached a few files."""

    def snapshot(offline: bool) -> Path:
        return Path(
            snapshot_download(
                name, allow_patterns=patterns, ignore_patterns="*/*", local_files_only=offline
            )
        )

    try:
        with suppress(LocalEntryNotFoundError):
            if _matching(any_of, cached := snapshot(offline=True)):
                return cached
        say(f"Downloading the {what} of {name}.")
        return snapshot(offline=False)
    except HFValidationError:
        raise StartError(f"{name} is not a folder, nor a Hub name such as owner/model.") from None
    except GatedRepoError:
        raise StartError(
            f"{name} is gated. Accept its terms at https://huggingface.co/{name}, "
            "then set HF_TOKEN to a token of that account."
        ) from None
    except RepositoryNotFoundError:
        raise StartError(
            f"{name} is not a folder, and the Hub has no such model. "
            "Check the name; for a private model, set HF_TOKEN."
        ) from None
    except Exception as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise StartError(
            f"Cannot download {name}: {cause}\nCheck the connection, the disk and HF_TOKEN, "
            "or copy the model here and pass its folder as --model."
        ) from None
