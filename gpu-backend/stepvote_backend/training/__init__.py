"""Trains a PRM on the recipe of VersaPRM or of R-PRM."""

import os

# With several GPUs visible, the Trainer would multiply the batch by their number. CUDA reads this
# once, so it is set before any import can ask about GPUs.
os.environ["CUDA_VISIBLE_DEVICES"] = os.environ.get("CUDA_VISIBLE_DEVICES", "0").partition(",")[0]
