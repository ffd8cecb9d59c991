"""Triton's entry point. The model itself lives in the package, beside this repository."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[3]))

from stepvote_backend.servers.triton_model import TritonPythonModel

__all__ = ["TritonPythonModel"]
