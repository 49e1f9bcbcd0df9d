#!/usr/bin/env bash
# The layer check refuses what it should, and nothing else.
# shellcheck source=tests/scripts/support.sh
source "$(dirname "$0")/support.sh"

# including FILE HEADER
including() {
    mkdir -p "$(dirname "$1")"
    echo "#include $2" >"$1"
    awk -f "$project/scripts/layers.awk" "$1"
}

check "a lower folder's header" including src/render/a.c '<khora/scene.h>'
check "a lower folder's private header" including src/engine/a.c '"platform/window.h"'
check "a third-party header at home" including src/platform/a.c '<SDL3/SDL.h>'
check "anything in a test" including tests/render/a.c '"frame/agent_record.h"'
check "a higher folder" fails_saying "world may not include" including src/world/a.c '<khora/assets.h>'
check "a higher folder, in a header" fails_saying "may not include" including include/khora/scene.h '<khora/gpu.h>'
check "the engine in the core" fails_saying "frame may not include" including src/frame/a.c '<khora/world.h>'
check "another subsystem" fails_saying "render may not include" including src/render/a.c '"../shadow/atlas.h"'
check "the core's insides" fails_saying "is private" including src/render/a.c '"frame/agent_record.h"'
check "the engine's insides" fails_saying "is private" including cli/a.c '"platform/window.h"'
check "a third-party header abroad" fails_saying "these folders alone" including src/engine/a.c '<SDL3/SDL.h>'
check "an unknown header" fails_saying "add khora/new.h" including src/engine/a.c '<khora/new.h>'
