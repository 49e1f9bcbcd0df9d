# shellcheck shell=bash
# What every command of ./dev shares. Progress goes to standard error, so that standard output is the program's alone.

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")

note() {
    printf 'dev: %s\n' "$*" >&2
}

fail() {
    note "$@"
    exit 1
}

# For bad usage.
refuse() {
    note "$@"
    exit 2
}

# shellcheck source=scripts/toolchain.sh
source "$root/scripts/toolchain.sh"

# locked FILE COMMAND...: runs the command while no other ./dev holds the file. The lock ends with its holder.
locked() {
    mkdir -p "$(dirname "$1")"
    {
        if ! flock --nonblock 9; then
            note "waiting for another ./dev, which holds $1"
            flock 9
        fi
        "${@:2}"
    } 9>"$1"
}

configure_unlocked() {
    local folder=$1
    local wanted="$root $CONDA_PREFIX ${*:2}"
    if [[ -f $folder/build.ninja && -f $folder/.configured && $(<"$folder/.configured") == "$wanted" ]]; then
        return
    fi
    rm -f "$folder/.configured"
    # Afresh, since CMake would keep the paths of an earlier toolchain.
    cmake --fresh --log-level=NOTICE -S "$root" -B "$folder" -G Ninja -DKHORA_WERROR=ON "${@:2}" >&2
    printf '%s\n' "$wanted" >"$folder/.configured"
}

# configure FOLDER [CMAKE_OPTION...]: does nothing unless the checkout's place, the toolchain or the options changed.
configure() {
    locked "$1/.lock" configure_unlocked "$@"
}

# build FOLDER TARGET...
build() {
    locked "$1/.lock" cmake --build "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${@:2}" >&2
}

build_release() {
    configure "$root/build" -DKHORA_TESTS=ON -DKHORA_EXAMPLES=ON
    build "$root/build" "$@"
}

# sanitized FOLDER SANITIZERS TARGET. -O1 with line tables alone compiles in half the time, and runs nearly as fast.
# gcc's warnings are unreliable under a sanitizer, so only the release build treats them as errors.
sanitized() {
    configure "$1" -DKHORA_TESTS=ON "-DKHORA_SANITIZE=$2" -DCMAKE_BUILD_TYPE=None -DKHORA_WERROR=OFF \
        "-DCMAKE_C_FLAGS=-O1 -g1" "-DCMAKE_CXX_FLAGS=-O1 -g1"
    build "$1" "$3"
}

# The folders under bench/ that are benchmarks, one a line.
benchmark_names() {
    find "$root/bench" -mindepth 2 -maxdepth 2 -name CMakeLists.txt -printf '%h\n' | sed 's|.*/||' | sort
}

# configure_benchmarks FOLDER NAME...: installs their peers first. Those from conda-forge are in a benchmark's peers.txt;
# for any other it has a program, install-peers, which prints the options that tell CMake where they went.
configure_benchmarks() {
    local peers name options=()
    mapfile -t peers < <(benchmark_peers "${@:2}")
    use_toolchain "${peers[@]}"
    for name in "${@:2}"; do
        if [[ -x $root/bench/$name/install-peers ]]; then
            mapfile -t -O "${#options[@]}" options < <(locked "$cache/lock" "$root/bench/$name/install-peers" "$cache")
            wait $! || fail "could not install the peers of $name"
        fi
    done
    configure "$1" "-DKHORA_BENCHMARKS=$(IFS=';' && printf '%s' "${*:2}")" "${options[@]}"
}

# The conda-forge packages that the named benchmarks list, one a line.
benchmark_peers() {
    local name
    for name; do
        if [[ -f $root/bench/$name/peers.txt ]]; then
            awk '{ sub(/#.*/, "") } NF { print $1 }' "$root/bench/$name/peers.txt"
        fi
    done | sort -u
}
