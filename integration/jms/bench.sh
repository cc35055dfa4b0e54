#!/bin/sh
# Measures jmsgate on the embedded store beside Artemis and ActiveMQ Classic, with one
# Qpid JMS client, and prints the tables. It needs Linux, Go, a JDK (17 or later), mvn
# and micromamba. Run it with -help for the flags.
set -eu
cd "$(dirname "$0")"
go build -o ../../.cache/bin/ ../../cmd/jmsgate
go build -o ../../.cache/bin/jms-bench ./bench
exec ../../.cache/bin/jms-bench "$@"
