# shellcheck shell=bash
# The checks behind ./dev lint. Each takes paths from the project's root, picks those that it understands, and fails
# if it has a finding.

# Every file that some check understands, one a line.
project_files() {
    find dev .ci bench cli examples include packaging scripts src tests -type f \
        \( -name '*.[ch]' -o -name '*.[ch]pp' -o -name '*.sh' -o -name dev -o -name run -o -name install-peers \) | sort
}

# for_matching PATTERN COMMAND...: runs the command on those lines of standard input that match.
for_matching() {
    { grep -E "$1" || true; } | xargs --delimiter='\n' --no-run-if-empty "${@:2}"
}

check_format() {
    printf '%s\n' "$@" | for_matching '\.[ch](pp)?$' clang-format --dry-run --Werror
}

check_scripts() {
    printf '%s\n' "$@" | for_matching '\.sh$|^dev$|/install-peers$|^\.ci/run$' shellcheck --external-sources
}

check_layers() {
    printf '%s\n' "$@" | for_matching '\.[ch](pp)?$' awk -f scripts/layers.awk
}

# Each public header compiles by itself, quietly, in both languages.
check_headers() {
    local options=(-fsyntax-only -Iinclude -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wcast-qual -Wundef -Werror)
    local file status=0
    for file; do
        if [[ $file == include/*.h ]]; then
            "$CC" -x c -std=c23 "${options[@]}" - <<<"#include <${file#include/}>" || status=1
            "$CXX" -x c++ -std=c++23 "${options[@]}" - <<<"#include <${file#include/}>" || status=1
        fi
    done
    return "$status"
}

# tidy_file BUILD SETTINGS FILE. A file that has passed is passed over until it, or the settings, change.
tidy_file() {
    local mark findings command=()
    mark=$1/tidied/$(cat - "$3" <<<"$2 $3" | sha256sum | cut -c 1-32)
    if [[ -f $mark ]]; then
        return
    fi
    # A public header is checked once, by itself. In each source that includes it, that would double the time.
    [[ $3 != include/* ]] || command=(-- -x c-header -std=c23 -Iinclude)
    # Clang is shown the headers that the toolchain's gcc finds by itself.
    if ! findings=$(clang-tidy -p "$1" --quiet --extra-arg=--no-default-config "--extra-arg=--sysroot=$("$CC" -print-sysroot)" \
        "--extra-arg=--gcc-install-dir=$(dirname "$("$CC" -print-libgcc-file-name)")" \
        "--extra-arg=-isystem$CONDA_PREFIX/include" --extra-arg=-Wno-unknown-warning-option \
        --extra-arg=--system-header-prefix=khora/ "$3" "${command[@]}" 2>&1); then
        printf '%s\n' "$findings"
        return 1
    fi
    touch "$mark"
}

# check_tidy BUILD FILE...: clang-tidy, with the static analyser where a folder's .clang-tidy turns it on. Private
# headers are checked through the sources that include them; a source that this build leaves out is passed over.
check_tidy() {
    local folder=$1 settings
    # Brings the list of sources up to date with the CMake files.
    locked "$folder/.lock" ninja --quiet -C "$folder" build.ninja >/dev/null || return 1
    settings=$(
        find .clang-tidy bench cli examples include src tests -type f \( -name '*.h*' -o -name .clang-tidy \) -print0 |
            sort -z | xargs -0 cat "$folder/compile_commands.json" scripts/checks.sh | sha256sum
    )
    mkdir -p "$folder/tidied"
    export -f tidy_file
    local file
    for file in "${@:2}"; do
        if [[ $file == include/* ]] || grep -q -F "\"file\": \"$PWD/$file\"" "$folder/compile_commands.json"; then
            printf '%s\n' "$file"
        fi
    done | for_matching . -n 1 -P "$(nproc)" bash -c 'tidy_file "$@"' tidy "$folder" "$settings"
}
