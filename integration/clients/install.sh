#!/usr/bin/env bash
# Installs the stock clients that come from Debian's packages. It needs root, and does
# nothing if they are there. The tests install the other clients into .cache/ themselves.
set -euo pipefail

readonly clients=(chromium libio-socket-ssl-perl libnet-stomp-perl php-cli php-stomp ruby-stomp)
readonly for_proton=(libssl-dev pkgconf) # without them, pip builds it with no TLS

missing=()
for package in "${clients[@]}" "${for_proton[@]}"; do
  [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends -o DPkg::Lock::Timeout=120 "${missing[@]}"
