"""The GPU back end of stepvote: scores each reasoning step with a process reward model."""

import os

# PyTorch reads this when it is imported. Its threads spin while they wait for one another, and
# by default for so long that one busy neighbour on a small machine slows scoring several times.
os.environ.setdefault("GOMP_SPINCOUNT", "5000")
# Steps are tokenised one at a time, so a thread pool would only take cores from the model.
os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
