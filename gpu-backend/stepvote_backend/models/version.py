"""Names what decides a model's scores, so that the Worker never mixes two models' figures."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from stepvote_backend.models.checkpoint import Checkpoint


def version_of(checkpoint: Checkpoint, precision: str) -> str:
    """From the weights' bytes, the format and the precision, and not from any name or path."""
    sources = filter(None, (checkpoint.base, checkpoint.adapter))
    files = [file for source in sources for file in source.weight_files()]
    with ThreadPoolExecutor() as readers:
        parts = [*readers.map(_digest_of, files), checkpoint.format, precision]
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:16]


def _digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
