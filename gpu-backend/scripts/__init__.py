# Imported first for its thread settings, which must be in place before PyTorch loads.
import stepvote_backend  # noqa: F401
