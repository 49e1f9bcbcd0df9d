#!/usr/bin/env bash
# ./dev test-package [--quick]: uses Khora as others will, from outside the tree. It builds the engine in a copy of the
# checkout three times, and deletes that copy before using what was installed. With --quick it builds only the core,
# and installs the engine from build/.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

[[ $* =~ ^(--quick)?$ ]] || refuse "test-package takes only --quick"
use_toolchain
(($# == 0)) || build_release khora
export CMAKE_BUILD_TYPE=None # Unoptimised, which halves the time, and leaves the most symbols to leak.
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
    cp -r source/examples/fireflies fireflies
    cmake -DFOLDER=lamps -DPAGES=source/docs/embedding.md -P source/cmake/manual.cmake
    cmake -DFOLDER=roll -DPAGES=source/docs/first-game.md -P source/cmake/manual.cmake
}

# install_from BUILD NAME: the prefix is then moved, as a user might.
install_from() {
    cmake --install "$1" --prefix "$work/first-place"
    mv first-place "$2"
}

# install_as NAME [CMAKE_OPTION...]
install_as() {
    cmake -S source -B "source/build-$1" -G Ninja "${@:2}"
    cmake --build "source/build-$1" --parallel "$(nproc)"
    install_from "source/build-$1" "$1"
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

# build_project FOLDER PREFIX
build_project() {
    cmake -S "$1" -B "$1/build-$2" -G Ninja "-DCMAKE_PREFIX_PATH=$work/$2"
    cmake --build "$1/build-$2"
}

# use_pkg_config PARTS PREFIX
use_pkg_config() {
    local flags
    for part in $1; do
        read -r -a flags < <(PKG_CONFIG_PATH=$(echo "$work/$2"/lib*/pkgconfig) pkgconf --cflags --libs "khora-$part")
        "$CC" -std=c23 "user/$part.c" -o "uses-$part" "${flags[@]}"
        LD_LIBRARY_PATH=$(echo "$work/$2"/lib*) "./uses-$part"
    done
}

# run_program PREFIX: with no environment at all.
run_program() {
    env -i "$1/bin/khora" --version
    env -i "$1/bin/khora" demo --headless --size 160x90 --frames 1 --screenshot demo.png
}

# The libraries export every function that the headers declare, and nothing else.
compare_exports() {
    diff <(grep -h -o -P '^KHORA_(API|INLINE) [^(]*\b\Kkhora_\w+(?=\()' archive/include/khora/*.h | sort) \
        <(nm --dynamic --defined-only --just-symbols archive/lib*/libkhora-*.so | grep -v -E '^$|:$' | sort)
}

# In a mount namespace in which the checkout and the toolchain are empty folders.
render_in_isolation() {
    local model=${KHORA_TEST_DATA:-$root/../shared/data}/interiors/HotelRoom/Lit.gltf
    local command=(demo --headless --frames 1 --screenshot)
    [[ ! -f $model ]] || command=(render "$(realpath "$model")" -o)
    # shellcheck disable=SC2016 # The inner shell expands these.
    env -i PATH=/usr/bin:/bin unshare --map-root-user --mount sh -e -c \
        'mount -t tmpfs none "$1"; mount -t tmpfs none "$2"; shift 2; exec "$@"' sh "$root" "$cache" \
        archive/bin/khora "${command[@]}" isolated.png --size 320x180
    [[ -s isolated.png ]]
}

all="core telemetry engine"
step "copying the checkout" copy_checkout
step "the recipe has our version" \
    grep -F "version: $(sed -n 's/.*KHORA_VERSION "\(.*\)"/\1/p' source/include/khora/base.h)" source/packaging/recipe.yaml
step "FetchContent, the core" use_cmake core "-DKHORA_URL=file://$work/source" -DKHORA_CORE_ONLY=ON
step "installing the core" install_as core -DKHORA_CORE_ONLY=ON
prefixes=(static)
if (($# > 0)); then
    step "installing static libraries" install_from "$root/build" static
else
    step "FetchContent, everything" use_cmake "$all" "-DKHORA_URL=file://$work/source"
    step "installing static libraries" install_as static
    step "making the archive, with shared libraries" unpack_archive
    prefixes+=(archive)
fi
rm -rf source

step "find_package, the core alone" use_cmake core "-DCMAKE_PREFIX_PATH=$work/core"
step "pkg-config, the core alone" use_pkg_config core core
step "the core's tutorial" build_project lamps core
for prefix in "${prefixes[@]}"; do
    step "the game's tutorial, $prefix" build_project roll "$prefix"
    step "the example game, $prefix" build_project fireflies "$prefix"
    step "find_package, $prefix" use_cmake "$all" "-DCMAKE_PREFIX_PATH=$work/$prefix"
    step "a project in C++ alone, $prefix" build_project user/cpp "$prefix"
    step "pkg-config, $prefix" use_pkg_config "$all" "$prefix"
    step "the program, $prefix" run_program "$prefix"
done
if [[ -d archive ]]; then
    step "the archive's exports" compare_exports
    if unshare --map-root-user --mount true 2>/dev/null; then
        step "the archive renders, with neither the checkout nor the toolchain" render_in_isolation
    else
        note "skipped rendering in isolation, since this system allows no user namespace"
    fi
fi
note "the packages work"
