# docker build -t stepvote-backend gpu-backend
# Releases before 26.07 have known security flaws.
FROM nvcr.io/nvidia/tritonserver:26.07-py3

WORKDIR /app

# The image has its own Triton server, so the wheel that bundles one is left out.
COPY requirements/triton.txt /tmp/
RUN grep -v '^nvidia-pytriton' /tmp/triton.txt > /tmp/requirements.txt \
    && python3 -m pip install --no-cache-dir --no-deps --ignore-installed \
        --break-system-packages -r /tmp/requirements.txt \
    && install -d -o triton-server /models

COPY model_repository model_repository
COPY stepvote_backend stepvote_backend

USER triton-server
ENV HF_HOME=/models
VOLUME /models
EXPOSE 8000

ENTRYPOINT ["python3", "-m", "stepvote_backend", "triton", "--host", "0.0.0.0"]
