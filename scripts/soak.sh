#!/usr/bin/env bash
# ./dev soak [SECONDS] [address|thread] [OPTION...]: one engine under random use for that long, two at once for a tenth
# of it, and then five lifetimes of an engine for every six seconds. tests/soak/main.c lists the options.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

seconds=1200
folder=$root/build
while (($# > 0)) && [[ $1 != --* ]]; do
    if [[ $1 =~ ^[1-9][0-9]*$ ]]; then
        seconds=$1
    elif [[ $1 == address || $1 == thread ]]; then
        folder=$root/build-$1
    else
        refuse "soak takes a number of seconds, and 'address' or 'thread', but not '$1'"
    fi
    shift
done

use_toolchain
case ${folder##*/} in
build)
    build_release test-soak
    ;;
build-address)
    sanitized "$folder" address,undefined test-soak
    # Once a driver is unloaded, all that it still held would count as leaked.
    export VK_LOADER_DISABLE_DYNAMIC_LIBRARY_UNLOADING=1
    export LSAN_OPTIONS="print_suppressions=0:suppressions='$root/tests/support/driver-leaks.txt'"
    ;;
build-thread)
    sanitized "$folder" thread test-soak
    # The sanitizer cannot see how wgpu, Jolt and the driver keep their own threads apart.
    export TSAN_OPTIONS=halt_on_error=1:ignore_noninstrumented_modules=1
    ;;
esac
cd "$folder"
exec bin/test-soak --seconds "$seconds" --pair $((seconds / 10)) --lifetimes $((seconds * 5 / 6)) "$@"
