#!/usr/bin/env bash
# Runs the Go tests that have the tag integration, then examples/orders on each
# backend, then each config in docker/. Arguments go to `go test`.
#
# It starts a Kafka and a RabbitMQ on loopback, and stops them, unless these name running ones:
#   JMSGATE_KAFKA=127.0.0.1:9092
#   JMSGATE_RABBITMQ=amqp://guest:guest@127.0.0.1:5672/
#   JMSGATE_RABBITMQ_ADMIN=http://127.0.0.1:15672   its management API, if on another port
# Needs Linux, Go, Python 3, a JDK (17 or later), mvn and micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."

if [[ -z ${JMSGATE_KAFKA:-} || -z ${JMSGATE_RABBITMQ:-} ]]; then
  go build -o .cache/bin/ ./integration/withbrokers
  exec .cache/bin/withbrokers integration/run.sh "$@"
fi

readonly venv=.cache/venv
scratch=$(mktemp -d)
readonly jmsgate=$scratch/jmsgate
gateway_pid=

clean_up() {
  local status=$?
  if [[ -n $gateway_pid ]]; then
    kill -KILL "$gateway_pid" 2>/dev/null || true
  fi
  if ((status != 0)) && [[ -f $scratch/log ]]; then
    echo "The gateway's log:" >&2
    cat "$scratch/log" >&2
  fi
  rm -rf "$scratch"
}
trap clean_up EXIT

# The packages whose tests differ under the tag.
integration_packages() {
  local files='{{.ImportPath}} {{.TestGoFiles}} {{.XTestGoFiles}}'
  comm -13 <(go list -f "$files" ./... | sort) <(go list -tags integration -f "$files" ./... | sort) | cut -d' ' -f1
}

install_python_client() {
  [[ -x $venv/bin/python ]] || python3 -m venv "$venv"
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check -r examples/orders/requirements.txt
}

# Sets gateway_pid and gateway_url.
start_gateway() {
  echo "-- $1"
  : >"$scratch/log"
  "$jmsgate" serve --config "$1" --data "$(mktemp -d -p "$scratch")" --listen stomp://127.0.0.1:0 2>>"$scratch/log" &
  gateway_pid=$!
  local deadline=$((SECONDS + 60))
  until grep -q 'msg=ready' "$scratch/log"; do
    if ! kill -0 "$gateway_pid" 2>/dev/null || ((SECONDS > deadline)); then
      echo "The gateway did not start." >&2
      return 1
    fi
    sleep 0.1
  done
  gateway_url=$(sed -n 's/.*msg=listening url=//p' "$scratch/log")
}

# Fails unless the gateway exits 0.
stop_gateway() {
  kill -TERM "$gateway_pid"
  wait "$gateway_pid"
  gateway_pid=
}

run_example() {
  start_gateway "$1"
  "$venv/bin/python" examples/orders/orders.py --url "$gateway_url"
  stop_gateway
}

try_docker_config() {
  local destination
  start_gateway "$1"
  sed "s|dir: /data|dir: $scratch/unused|" "$1" >"$scratch/check.yaml"
  "$jmsgate" check --config "$scratch/check.yaml" >/dev/null
  "$jmsgate" health --url "$gateway_url"
  for destination in /queue/docker.$$ /topic/docker.$$; do
    "$jmsgate" bench "$destination" --url "$gateway_url" --user jmsgate --password-file <(echo "$JMSGATE_PASSWORD") \
      --count 100 --persistent --receipts 10 --ack client-individual | grep '^delivered *100,'
  done
  stop_gateway
}

# test_packages N [FLAG...] tests the packages on standard input, N at a time.
test_packages() {
  xargs go test -tags integration -count=1 -timeout 15m -p "$@"
}

# These mostly wait, for timeouts and for brokers to start. Each of the others needs the machine.
readonly waiting='/integration/(brokers|faults|jms|kafka|rabbitmq)$'
packages=$(integration_packages)
failed=0
grep -Ev "$waiting|/behaviour$" <<<"$packages" | test_packages 1 "$@" || failed=1
# Without the tag the suite has run on these already, with a Kafka in the process. -skip '' adds them.
test_packages 1 -skip '/^(embedded|fleet-on-kafka)$' "$@" <<<./integration/behaviour || failed=1
grep -E "$waiting" <<<"$packages" | test_packages 2 "$@" || failed=1
((failed == 0))

CGO_ENABLED=0 go build -trimpath -o "$jmsgate" ./cmd/jmsgate # static, as in the Dockerfile
install_python_client
for config in examples/orders/bridge*.yaml; do
  run_example "$config"
done
export JMSGATE_PASSWORD=integration
for config in docker/*.yaml; do
  try_docker_config "$config"
done
