#!/usr/bin/env bash
# Sets the step's output `binary`: the given one, else this release's, else one built from source.
set -euo pipefail

fail() {
  echo "::error title=buildlint::$1"
  exit 2
}

finish() {
  echo "binary=$1" >>"$GITHUB_OUTPUT"
  exit 0
}

download() {
  curl --fail --silent --location --retry 3 --connect-timeout 20 --max-time 300 \
    --output "$folder/$1" "$release/$1"
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum --algorithm 256; fi
}

if [[ -n ${INPUT_BINARY:-} ]]; then
  [[ -f $INPUT_BINARY && -x $INPUT_BINARY ]] || fail "The input 'binary' names no executable file."
  finish "$(cd -- "$(dirname -- "$INPUT_BINARY")" && pwd)/$(basename -- "$INPUT_BINARY")"
fi

suffix=
case "$RUNNER_OS-$RUNNER_ARCH" in
  Linux-X64) target=x86_64-unknown-linux-musl ;;
  Linux-ARM64) target=aarch64-unknown-linux-musl ;;
  macOS-X64) target=x86_64-apple-darwin ;;
  macOS-ARM64) target=aarch64-apple-darwin ;;
  Windows-X64) target=x86_64-pc-windows-msvc suffix=.exe ;;
  *) target= ;;
esac
folder=$(mktemp -d "$RUNNER_TEMP/buildlint.XXXXXX")
version=$(awk -F '"' '/^version = / { print $2; exit }' <"$GITHUB_ACTION_PATH/Cargo.toml")

# An action that is used by its path has no repository, and so no release.
if [[ -n ${ACTION_REPOSITORY:-} && -n $target ]]; then
  release=$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/v$version
  asset=buildlint-$target$suffix
  if download SHA256SUMS && download "$asset"; then
    expected=$(awk -v name="$asset" '$2 == name { print $1 }' <"$folder/SHA256SUMS")
    actual=$(sha256 <"$folder/$asset")
    [[ ${actual%% *} == "$expected" ]] ||
      fail "$asset of v$version does not match its checksum. Run again, or set the input 'binary'."
    chmod +x "$folder/$asset"
    finish "$folder/$asset"
  fi
fi

echo "No released binary of v$version could be had for this runner. Building it takes a few minutes."
command -v cargo >/dev/null || fail "Building buildlint needs Rust. Install it, or set the input 'binary'."
# Seen from here, the linted project's Cargo configuration and toolchain file do not apply.
cd -- "$GITHUB_ACTION_PATH"
cargo install --locked --path . --root "$folder" --target-dir "$folder/target"
finish "$folder/bin/buildlint$suffix"
