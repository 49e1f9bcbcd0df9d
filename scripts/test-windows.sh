#!/usr/bin/env bash
# ./dev test-windows: cross-compiles the core and its tests for Windows, and runs them under Wine. For Debian.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

type -P wine apt-get >/dev/null || fail "this needs Wine: apt-get install wine wine64"
use_toolchain gcc_impl_win-64=15.2 # The newest MinGW that is packaged.
folder=$root/build-windows
cmocka=$cache/cmocka-mingw

# Nobody packages cmocka for MinGW, so Debian's source of it is built. With lists of its own, apt needs no root.
fetch_cmocka() {
    mkdir -p "$cmocka/lists/partial"
    # shellcheck disable=SC2016 # The fields are apt's, not the shell's.
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Label: Debian' 'Component: main' |
        sort -u >"$cmocka/sources.list"
    [[ -s $cmocka/sources.list ]] || fail "apt knows no Debian archive; run apt-get update"
    local apt=(apt-get -qq "-oDir::Etc::SourceList=$cmocka/sources.list" -oDir::Etc::SourceParts=-
        "-oDir::State::Lists=$cmocka/lists" "-oDir::Cache=$cmocka" -oAPT::Sandbox::User=)
    "${apt[@]}" update
    (cd "$cmocka" && "${apt[@]}" source --download-only cmocka)
    mkdir -p "$cmocka/source"
    tar --extract --strip-components=1 --file "$cmocka"/cmocka_*.orig.tar.xz --directory "$cmocka/source"
}

install_cmocka() {
    [[ ! -f $cmocka/cmocka-config.cmake ]] || return 0
    fetch_cmocka
    cmake --log-level=ERROR -Wno-deprecated -S "$cmocka/source" -B "$cmocka/build" -G Ninja \
        --toolchain "$root/cmake/mingw.cmake" -DCMAKE_POLICY_VERSION_MINIMUM=3.5 -DCMAKE_C_FLAGS=-w \
        -DWITH_EXAMPLES=OFF >&2
    build "$cmocka/build" cmocka
    cp "$root/cmake/mingw-cmocka.cmake" "$cmocka/cmocka-config.cmake"
}

locked "$cache/lock" install_cmocka
configure "$folder" --toolchain "$root/cmake/mingw.cmake" -DKHORA_CORE_ONLY=ON -DKHORA_TESTS=ON "-Dcmocka_DIR=$cmocka"
build "$folder" all
export WINEPATH=$cmocka/build/src WINEPREFIX=$cache/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml='
wineboot --init >&2
exec ctest --test-dir "$folder" --output-on-failure --no-tests=error
