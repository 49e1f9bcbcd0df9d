#!/usr/bin/env bash
# ./dev test-package: uses Khora as others will, from outside the tree. It builds a copy of the checkout three times,
# and deletes that copy before using what was installed.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

use_toolchain
export CMAKE_BUILD_TYPE=None # Unoptimised, which halves the time.
work=$(mktemp --directory)
trap 'rm -rf "$work"' EXIT
cd "$work"

# step DESCRIPTION COMMAND...: shows the command's output only if it fails.
step() {
    note "$1"
    "${@:2}" >log 2>&1 &
    wait $! || { cat log >&2 && fail "FAILED: $1"; }
}

copy_checkout() {
    mkdir source
    git -C "$root" ls-files -z --cached --others --exclude-standard |
        tar -C "$root" --null --files-from=- --ignore-failed-read -c | tar -C source -x
    git -C source init --initial-branch=main
    git -C source add --all
    git -C source -c user.name=test -c user.email=test@example.invalid commit --message=Copy
    cp -r source/tests/package user
}

# install_as NAME [CMAKE_OPTION...]: the prefix is then moved, as a user might.
install_as() {
    cmake -S source -B "source/build-$1" -G Ninja "${@:2}"
    cmake --build "source/build-$1" --parallel "$(nproc)"
    cmake --install "source/build-$1" --prefix "$work/first-place"
    mv first-place "$1"
}

unpack_archive() {
    mkdir archive
    tar -C archive --strip-components=1 -xzf "$(source/dev package)"
}

# use_cmake PARTS [CMAKE_OPTION...]
use_cmake() {
    rm -rf used
    cmake -S user -B used -G Ninja "-DPARTS=${1// /;}" "${@:2}"
    for part in $1; do
        cmake --build used --parallel "$(nproc)" --target "uses-$part"
        "used/uses-$part"
    done
}

# use_pkg_config PARTS PREFIX
use_pkg_config() {
    local flags
    for part in $1; do
        read -r -a flags < <(PKG_CONFIG_PATH=$(echo "$work/$2"/lib*/pkgconfig) pkgconf --cflags --libs "khora-$part")
        "$CC" "user/$part.c" -o "uses-$part" "${flags[@]}"
        LD_LIBRARY_PATH=$(echo "$work/$2"/lib*) "./uses-$part"
    done
}

# run_program PREFIX: with no environment at all.
run_program() {
    env -i "$1/bin/khora" --version
    env -i "$1/bin/khora" demo --headless --size 160x90 --frames 1 --screenshot demo.png
}

needs_nothing_from_the_toolchain() {
    [[ $(ldd archive/bin/khora) != *"$CONDA_PREFIX"* ]]
}

all="core telemetry engine"
step "copying the checkout" copy_checkout
step "the recipe has our version" \
    grep -F "version: $(sed -n 's/.*KHORA_VERSION "\(.*\)"/\1/p' source/include/khora/base.h)" source/packaging/recipe.yaml
step "FetchContent, the core" use_cmake core "-DKHORA_URL=file://$work/source" -DKHORA_CORE_ONLY=ON
step "FetchContent, everything" use_cmake "$all" "-DKHORA_URL=file://$work/source"
step "installing the core" install_as core -DKHORA_CORE_ONLY=ON
step "installing static libraries" install_as static
step "making the archive, with shared libraries" unpack_archive
rm -rf source

step "find_package, the core alone" use_cmake core "-DCMAKE_PREFIX_PATH=$work/core"
step "pkg-config, the core alone" use_pkg_config core core
for prefix in static archive; do
    step "find_package, $prefix" use_cmake "$all" "-DCMAKE_PREFIX_PATH=$work/$prefix"
    step "pkg-config, $prefix" use_pkg_config "$all" "$prefix"
    step "the program, $prefix" run_program "$prefix"
done
step "the archive brings its own libraries" needs_nothing_from_the_toolchain
note "the packages work"
