#!/usr/bin/env bash
# ./dev test-core: builds the core alone with each of the system's own compilers, as its users do, and checks what it
# links, what it exports, and that the smallest example runs on it.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

mapfile -t compilers < <(type -P gcc clang)
((${#compilers[@]} > 0)) || fail "neither gcc nor clang is installed"
system_path=$PATH
use_toolchain
cmake=$(type -P cmake)
ninja=$(type -P ninja)
check() {
    local compiler=$1 shared=$2
    local folder=$root/build-core/${compiler##*/}-$shared
    env -i "PATH=$system_path" "$cmake" --log-level=NOTICE -S "$root" -B "$folder" -G Ninja "-DCMAKE_MAKE_PROGRAM=$ninja" \
        "-DCMAKE_C_COMPILER=$compiler" -DKHORA_CORE_ONLY=ON -DKHORA_WERROR=ON "-DBUILD_SHARED_LIBS=$shared"
    env -i "PATH=$system_path" "$ninja" --quiet -C "$folder"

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

    env -i "PATH=$system_path" "$compiler" -O2 "-I$root/include" "$root/examples/core/smallest.c" "-L$folder/lib" \
        "-Wl,-rpath,$folder/lib" -lkhora-core -lm -o "$folder/smallest"
    [[ $("$folder/smallest") == *"frame 119: 9.869"* ]] || fail "the smallest example gave a wrong sum"
    note "the core passed with $compiler, BUILD_SHARED_LIBS=$shared"
}

for compiler in "${compilers[@]}"; do
    check "$compiler" ON
    check "$compiler" OFF
done
