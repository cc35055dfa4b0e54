FROM debian:trixie-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends default-jdk-headless maven python3-venv \
    && rm -rf /var/lib/apt/lists/*
WORKDIR /example
COPY . .
RUN ./install.sh
CMD ["./run.sh"]
