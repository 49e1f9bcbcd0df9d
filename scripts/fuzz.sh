#!/usr/bin/env bash
# ./dev fuzz [SECONDS] [LIBFUZZER_OPTION...]: fuzzes our own parsers. Findings and the corpus stay in build-fuzz/.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

seconds=${1:-1200}
[[ $seconds =~ ^[1-9][0-9]*$ ]] || refuse "fuzz takes a number of seconds"

folder=$root/build-fuzz
use_toolchain clang=22.1 clangxx=22.1 compiler-rt=22.1
configure "$folder" -DKHORA_TESTS=ON -DKHORA_WERROR=OFF -DKHORA_SANITIZE=fuzzer-no-link,address,undefined \
    -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++ "-DCMAKE_C_FLAGS_RELEASE=-O1 -g" "-DCMAKE_CXX_FLAGS_RELEASE=-O1 -g"
build "$folder" fuzz

# The small third-party samples join our own seeds, where they are to be had.
seeds=$folder/seeds
mkdir -p "$seeds" "$folder/corpus"
data=${KHORA_TEST_DATA:-$root/../shared/data}
if [[ -d $data ]]; then
    find "$data" \( -name '*.gltf' -o -name '*.glb' \) -size -32k -print0 | while IFS= read -r -d '' model; do
        seed=$seeds/$(sha256sum <"$model" | cut -c 1-16)
        cat "$model" >"$seed"
        if [[ $model == *.gltf ]]; then
            printf '\0' >>"$seed"
            find "$(dirname "$model")" -maxdepth 1 -name '*.bin' -size -32k -exec cat {} + >>"$seed"
        fi
    done
fi

exec "$folder/bin/fuzz" -max_total_time="$seconds" -max_len=65536 -timeout=25 -artifact_prefix="$folder/" "${@:2}" \
    "$folder/corpus" "$seeds" "$root/tests/fuzz/seeds"
