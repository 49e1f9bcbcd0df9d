# shellcheck shell=bash
# What the tests of the scripts share: a folder to work in, with a space in its name, and assertions.
set -euo pipefail

# shellcheck disable=SC2034 # For the tests.
project=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
work=$(mktemp --directory --tmpdir "khora test.XXXXXX")
trap 'jobs -p | xargs -r kill 2>/dev/null; rm -rf "$work"' EXIT
cd "$work"

# check DESCRIPTION COMMAND...
check() {
    if "${@:2}"; then
        echo "ok: $1"
    else
        echo "FAILED: $1"
        exit 1
    fi
}

# fails_saying TEXT COMMAND...
fails_saying() {
    local output
    if output=$("${@:2}" 2>&1) || [[ $output != *"$1"* ]]; then
        echo "expected a failure that says '$1', and got: $output"
        return 1
    fi
}
