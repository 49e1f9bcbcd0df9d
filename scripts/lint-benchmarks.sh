#!/usr/bin/env bash
# ./dev lint-benchmarks: clang-tidy on the benchmarks, apart from the rest because it needs their peers' headers.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"
# shellcheck source=scripts/checks.sh
source "$root/scripts/checks.sh"

cd "$root"
mapfile -t files < <(if (($# > 0)); then printf '%s\n' "$@"; else project_files; fi | grep '^bench/')
mapfile -t names < <(benchmark_names)
configure_benchmarks "$root/build-bench/lint" "${names[@]}"
check_tidy "$root/build-bench/lint" "${files[@]}"
