#!/usr/bin/env bash
# Runs the bean in the WildFly that `mvn package` unpacked. Arguments go to standalone.sh.
set -euo pipefail
cd "$(dirname "$0")"
wildfly=$(echo target/wildfly-*)

if [[ ! -e $wildfly/configured ]]; then
  jars=(target/lib/*.jar)
  rm -rf "$wildfly/modules/org"
  (IFS=:; echo "set jars=${jars[*]}"; cat configure.cli) >target/configure.cli
  "$wildfly/bin/jboss-cli.sh" --file=target/configure.cli >target/configure.log || { cat target/configure.log; exit 1; }
  touch "$wildfly/configured"
fi
cp target/orders-mdb.jar "$wildfly/standalone/deployments/"
LAUNCH_JBOSS_IN_BACKGROUND=1 exec "$wildfly/bin/standalone.sh" "$@"
