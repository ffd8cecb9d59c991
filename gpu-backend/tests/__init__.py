import os

# Imported first for its thread settings, which must be in place before PyTorch loads.
import stepvote_backend  # noqa: F401

# isort: split
import torch

# Triton's compiler reads this as it is imported.
if not torch.cuda.is_available():
    os.environ["TRITON_INTERPRET"] = "1"
