#include "costs.h"

#include <khora/telemetry.h>

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef struct cache {
    char parent[4096];
    char folder[4096 + 8];
    char path[4096 + 24];
    char machine[512];
} cache;

// Counters do not describe a scene fully, so the costs of one are not used for another.
static bool find_cache(khora_engine* engine, const khora_cli_options* options, cache* found) {
    const char* base = getenv("XDG_CACHE_HOME");
    const char* below = "";
    if (base == nullptr || base[0] != '/') {
        base = getenv("HOME");
        below = "/.cache";
    }
    if (base == nullptr || options->quality != KHORA_QUALITY_AUTO ||
        snprintf(found->parent, sizeof found->parent, "%s%s", base, below) >= (int)sizeof found->parent) {
        return false;
    }
    struct stat file = {};
    if (options->file != nullptr && stat(options->file, &file) != 0) {
        return false;
    }
    snprintf(found->folder, sizeof found->folder, "%s/khora", found->parent);
    snprintf(found->path, sizeof found->path, "%s/%s.costs", found->folder, options->file != nullptr ? "view" : "demo");
    snprintf(found->machine, sizeof found->machine, "%s, %d threads, %dx%d, %s, scene %ju %jd %jd",
             khora_engine_adapter(engine), options->threads, options->size.width, options->size.height,
             options->headless ? "headless" : "window", (uintmax_t)file.st_ino, (intmax_t)file.st_size,
             (intmax_t)file.st_mtime);
    return true;
}

void khora_cli_load_costs(khora_engine* engine, const khora_cli_options* options) {
    cache found;
    if (find_cache(engine, options, &found)) {
        khora_load_cost_cache(khora_engine_runtime(engine), found.path, found.machine);
    }
}

void khora_cli_save_costs(khora_engine* engine, const khora_cli_options* options) {
    cache found;
    if (find_cache(engine, options, &found)) {
        mkdir(found.parent, 0700); // A new account has none.
        mkdir(found.folder, 0700);
        khora_save_cost_cache(khora_engine_runtime(engine), found.path, found.machine, nullptr);
    }
}
