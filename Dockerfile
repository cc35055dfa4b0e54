FROM golang:1.26-trixie AS modules
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download

FROM modules AS build
COPY . .
# The last stage has no shell to make a folder with, so /data is made here.
RUN CGO_ENABLED=0 go build -trimpath -ldflags=-s -o /out/jmsgate ./cmd/jmsgate && mkdir /out/data

# The integration suite. It kills and reconfigures brokers, so it installs its own.
FROM modules AS integration
RUN apt-get update \
    && apt-get install -y --no-install-recommends default-jdk-headless maven nodejs npm python3-dev python3-venv \
    && rm -rf /var/lib/apt/lists/*
COPY --from=mambaorg/micromamba:2 /bin/micromamba /usr/local/bin/
COPY . .
RUN integration/clients/install.sh
CMD ["integration/run.sh"]

FROM scratch AS gateway
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/jmsgate /usr/local/bin/
COPY --from=build --chown=65532:65532 /out/data /data
COPY docker/image.yaml /etc/jmsgate/bridge.yaml
ENV PATH=/usr/local/bin TMPDIR=/data
USER 65532:65532
# serve, check and health all find bridge.yaml here.
WORKDIR /etc/jmsgate
VOLUME /data
EXPOSE 61613 61614 5673 8161
HEALTHCHECK --interval=10s --timeout=6s --start-period=60s CMD ["jmsgate", "health"]
ENTRYPOINT ["jmsgate"]
CMD ["serve"]
