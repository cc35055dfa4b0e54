#!/usr/bin/env bash
# Runs the slow Go tests, then examples/orders against a gateway built for it.
# Needs Go and Python 3. Arguments go to `go test`.
set -euo pipefail
cd "$(dirname "$0")/.."

readonly venv=.cache/venv
scratch=$(mktemp -d)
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

install_python_client() {
  [[ -x $venv/bin/python ]] || python3 -m venv "$venv"
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check -r examples/orders/requirements.txt
}

# Sets gateway_pid and gateway_url.
start_gateway() {
  go build -o "$scratch/jmsgate" ./cmd/jmsgate
  touch "$scratch/log"
  "$scratch/jmsgate" serve --config "$1" --data "$scratch/data" --listen stomp://127.0.0.1:0 2>"$scratch/log" &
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

go test -tags integration -count=1 -timeout 30m "$@" ./integration/...

install_python_client
start_gateway examples/orders/bridge.yaml
"$venv/bin/python" examples/orders/orders.py --url "$gateway_url"
stop_gateway
