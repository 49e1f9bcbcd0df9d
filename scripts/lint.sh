#!/usr/bin/env bash
# ./dev lint [FILE...]: every check that runs no code. All of them run, whatever the first finds.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"
# shellcheck source=scripts/checks.sh
source "$root/scripts/checks.sh"

files=()
for file; do
    [[ -f $file ]] || refuse "$file is not a file"
    files+=("$(realpath --relative-to="$root" "$file")")
done
cd "$root"
(($# > 0)) || mapfile -t files < <(project_files)

use_toolchain
configure "$root/build-lint" -DKHORA_TESTS=ON -DKHORA_EXAMPLES=ON

status=0
check_format "${files[@]}" || status=1
check_scripts "${files[@]}" || status=1
check_layers "${files[@]}" || status=1
check_headers "${files[@]}" || status=1
check_tidy "$root/build-lint" "${files[@]}" || status=1

if (($# > 0)) && [[ " ${files[*]}" == *" bench/"* ]]; then
    bash scripts/lint-benchmarks.sh "${files[@]}" || status=1
fi
exit "$status"
