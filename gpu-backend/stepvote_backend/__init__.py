"""The GPU back end of stepvote: scores each reasoning step with a process reward model."""
