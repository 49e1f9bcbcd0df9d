#!/usr/bin/env bash
# ./dev bench NAME [ARGS]: builds a benchmark beside its peers, and runs it.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

name=${1:-}
mapfile -t names < <(benchmark_names)
[[ -n $name && " ${names[*]} " == *" $name "* ]] || refuse "name one of the benchmarks: ${names[*]}"

folder=$root/build-bench/$name
configure_benchmarks "$folder" "$name"
build "$folder" "bench-$name"
exec "$folder/bin/bench-$name" "${@:2}"
