#!/usr/bin/env bash
# ./dev test-core: builds the core alone, outside the toolchain's environment, with the system's gcc and with the
# toolchain's Clang. Then checks what it links, what it exports, and that the smallest example runs on it.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

gcc=$(type -P gcc) || fail "this needs the system's gcc, of version 16 or later"
system_path=$PATH
use_toolchain
cmake=$(type -P cmake)
ninja=$(type -P ninja)
clang=$(type -P clang-22)

as_user() {
    env -i "PATH=$system_path" "$@"
}

# check COMPILER SHARED
check() {
    local compiler=$1 shared=$2
    local folder=$root/build-core/${compiler##*/}-$shared
    as_user "$cmake" --log-level=NOTICE -S "$root" -B "$folder" -G Ninja "-DCMAKE_MAKE_PROGRAM=$ninja" \
        "-DCMAKE_C_COMPILER=$compiler" -DKHORA_CORE_ONLY=ON -DKHORA_WERROR=ON "-DBUILD_SHARED_LIBS=$shared"
    as_user "$ninja" --quiet -C "$folder"

    local symbols
    if [[ $shared == ON ]]; then
        symbols=$(nm --dynamic --defined-only --just-symbols "$folder/lib/libkhora-core.so")
        if readelf --dynamic "$folder/lib/libkhora-core.so" | grep NEEDED | grep -v -E '\[lib[cm]\.so'; then
            fail "the core links more than libc and libm"
        fi
    else
        symbols=$(nm --extern-only --defined-only --just-symbols "$folder/lib/libkhora-core.a")
    fi
    [[ $symbols == *khora_runtime_create* ]] || fail "the core does not export its API"
    if grep -v '^khora_' <<<"$symbols"; then
        fail "the core exports symbols without the khora_ prefix"
    fi

    as_user "$compiler" -std=c23 -O2 "-I$root/include" "$root/examples/core/smallest.c" "-L$folder/lib" \
        "-Wl,-rpath,$folder/lib" -lkhora-core -lm -o "$folder/smallest"
    [[ $("$folder/smallest") == *"frame 119: 9.869"* ]] || fail "the smallest example gave a wrong sum"
    note "the core passed with $compiler, BUILD_SHARED_LIBS=$shared"
}

# The two kinds of library are made from the same code, so each compiler makes one.
check "$gcc" ON
check "$clang" OFF
