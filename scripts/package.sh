#!/usr/bin/env bash
# ./dev package: an archive of the program, shared libraries and headers, with the libraries that they need.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

use_toolchain
configure "$root/build-package" -DBUILD_SHARED_LIBS=ON -DKHORA_BUNDLE=ON
build "$root/build-package" package
printf '%s\n' "$root"/build-package/khora-*.tar.gz
