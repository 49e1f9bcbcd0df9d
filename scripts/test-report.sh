#!/usr/bin/env bash
# ./dev test-report: uses the report's page in headless Chromium. KHORA_CHROMIUM names the browser, if not `chromium`.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

for program in node "${KHORA_CHROMIUM:-chromium}"; do
    command -v "$program" >/dev/null || fail "this needs $program on the path"
done
node -e 'process.exit(parseInt(process.versions.node) < 26 ? 1 : 0)' || fail "this needs Node.js 26, not $(node --version)"
"$root/dev" build khora
KHORA_PROGRAM=$root/build/bin/khora exec node --test-reporter=spec "$@" "$root/tests/report/page_test.mjs"
