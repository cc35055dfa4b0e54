#!/usr/bin/env bash
# Builds static binaries, and a file SHA256SUMS for them. It needs only Go.
#
#   deploy/release.sh                 for Linux, macOS and Windows, into dist/
#   deploy/release.sh linux/amd64     for the systems that are named
#
# DIST names another folder. VERSION replaces the version in the source.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

mkdir -p "${DIST:=$root/dist}"
dist=$(cd "$DIST" && pwd)
version=${VERSION:-$(sed -n 's/^var Version = "\(.*\)"$/\1/p' "$root"/gateway/*.go)}
if [[ ! $version =~ ^[[:alnum:].+_-]+$ ]]; then
  echo "The version '$version' must be letters, digits and .+_- only." >&2
  exit 1
fi
(($# > 0)) || set -- linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

binaries=()
for target; do
  os=${target%/*} arch=${target#*/}
  binary=jmsgate-$version-$os-$arch
  [[ $os != windows ]] || binary+=.exe
  echo "building $binary" >&2
  CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -C "$root" -trimpath \
    -ldflags "-s -X jmsgate/gateway.Version=$version" -o "$dist/$binary" ./cmd/jmsgate
  binaries+=("$binary")
done

checksum=(sha256sum)
command -v sha256sum >/dev/null || checksum=(shasum -a 256) # macOS
cd "$dist"
"${checksum[@]}" "${binaries[@]}" | tee SHA256SUMS
