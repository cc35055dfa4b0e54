#!/bin/sh
# Runs the three programs in turn, after install.sh.
set -eu
cd "$(dirname "$0")"
java -cp 'target/dependency/*' Shop.java socks bicycle
target/venv/bin/python warehouse.py 2
target/venv/bin/python auditor.py 4
