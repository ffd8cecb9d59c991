"""The GPU back end of stepvote: scores each reasoning step with a process reward model."""

import os

# Libraries read these as they are imported, and only this file runs before every entry point.

# The Hub's client would describe this machine in each download, and TRL would report each run.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
# On a GPU, Transformers would download native kernels as it loads a model. They are code that
# no lock file pins, and without a network the load fails.
os.environ.setdefault("USE_HUB_KERNELS", "NO")
# PyTorch's threads spin while they wait for one another, and by default for so long that one
# busy neighbour on a small machine slows the model several times.
os.environ.setdefault("GOMP_SPINCOUNT", "5000")
# A call's text is too short to gain from a pool of threads, which would take cores from the model.
os.environ.setdefault("FASTOKENS_BPE_THREADS", "1")
os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
# There are few kernels to compile, and a pool of compilers would stay in memory afterwards.
os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")
