#!/bin/sh
# Measures jmsgate on each backend beside ActiveMQ Classic, Artemis, RabbitMQ and
# native clients, and prints the table for docs/performance.md; its plot is
# .cache/bench/matrix.svg. It needs Linux and Go; the brokers also need a JDK (17 or
# later), mvn and micromamba. Run it with -help for the flags.
set -eu
cd "$(dirname "$0")/.."
mkdir -p .cache/bin
go build -o .cache/bin/ ./cmd/jmsgate ./integration/benchmark
exec .cache/bin/benchmark "$@"
