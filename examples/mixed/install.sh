#!/bin/sh
# Fetches the three clients into target/.
set -eu
cd "$(dirname "$0")"
mvn --batch-mode --quiet dependency:copy-dependencies
python3 -m venv target/venv
target/venv/bin/pip install --quiet --disable-pip-version-check -r requirements.txt
