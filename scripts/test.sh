#!/usr/bin/env bash
# ./dev test [STAGE...]: every check. The stages run side by side, so that no core waits for a slow test or a link.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

run_tests() {
    ctest --test-dir "$1" --output-on-failure --no-tests=error --parallel "$(nproc)" "${@:2}"
}

run_stage() {
    case $1 in
    lint)
        # Behind the others, so that it fills the gaps that they leave.
        nice bash "$root/scripts/lint.sh"
        ;;
    release)
        build_release all
        run_tests "$root/build"
        ;;
    address)
        sanitized "$root/build-address" address,undefined all
        run_tests "$root/build-address" --label-exclude release-only
        ;;
    thread)
        sanitized "$root/build-thread" thread threads-tests
        run_tests "$root/build-thread" --label-regex threads
        ;;
    esac
}

# Prints one line for the stage, after its whole output if it failed.
report_stage() {
    local log=$root/build/logs/$1.txt
    run_stage "$1" >"$log" 2>&1 &
    if wait $!; then
        grep -h -E 'tests passed|\(Skipped\)' "$log" | sed "s/^[[:space:]]*/dev: $1: /" >&2 || true
        note "$1 passed after $SECONDS s"
    else
        grep -v -E '^\[[0-9]+/[0-9]+\] ' "$log" >&2
        fail "$1 FAILED after $SECONDS s; its output is above, and in $log"
    fi
}

all_stages=(lint release address thread)
(($# > 0)) || set -- "${all_stages[@]}"
for stage; do
    [[ " ${all_stages[*]} " == *" $stage "* ]] || refuse "there is no stage '$stage'; they are: ${all_stages[*]}"
done

use_toolchain
mkdir -p "$root/build/logs"
note "running: $* (output in build/logs)"

# Each stage is a process group, so that an interruption can end all of it.
set -m
stages=()
for stage; do
    report_stage "$stage" </dev/null &
    stages+=($!)
done
set +m
trap 'kill -- "${stages[@]/#/-}" 2>/dev/null; exit 130' INT TERM HUP

status=0
for stage in "${stages[@]}"; do
    wait "$stage" || status=1
done
exit "$status"
