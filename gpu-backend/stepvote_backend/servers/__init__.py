"""Two ways to serve one protocol: Triton, and an embedded server for any OS."""
