// khora info: what a glTF file holds.
#include "commands.h"
#include "stage.h"

#include <inttypes.h>

static void print_counts(const khora_model* model, bool json) {
    const struct {
        const char* name;
        uint64_t value;
    } rows[] = {
        {"scenes", (uint64_t)model->scene_count}, {"nodes", model->counts.nodes},
        {"meshes", model->counts.meshes},         {"primitives", model->counts.primitives},
        {"triangles", model->counts.triangles},   {"vertices", model->counts.vertices},
        {"materials", model->counts.materials},   {"variants", (uint64_t)model->variant_count},
        {"images", model->counts.images},         {"animations", model->counts.animations},
        {"skins", model->counts.skins},           {"cameras", (uint64_t)model->camera_count},
        {"lights", (uint64_t)model->light_count}, {"decoded_bytes", model->counts.decoded_bytes},
    };
    for (int i = 0; i < KHORA_COUNT(rows); i++) {
        if (json) {
            printf("%s\"%s\": %" PRIu64, i == 0 ? "{" : ", ", rows[i].name, rows[i].value);
        } else {
            printf("%-14s %" PRIu64 "\n", rows[i].name, rows[i].value);
        }
    }
}

static void print_size(khora_box bounds, bool json) {
    khora_vec3 size = khora_vec3_subtract(bounds.max, bounds.min);
    bool known = !khora_box_is_empty(bounds) && isfinite(size.x + size.y + size.z);
    if (json && known) {
        printf(", \"size\": [%g, %g, %g]}\n", size.x, size.y, size.z);
    } else if (json) {
        puts(", \"size\": null}");
    } else if (known) {
        printf("%-14s %g x %g x %g\n", "size", size.x, size.y, size.z);
    }
}

khora_result khora_cli_info(const khora_cli_options* options, khora_error* error) {
    khora_pool* pool = khora_pool_create(&(khora_pool_desc){.threads = options->threads}, error);
    khora_assets_desc desc = khora_cli_assets_desc();
    khora_assets* assets = pool != nullptr ? khora_assets_create(&desc, error) : nullptr;
    khora_asset asset = assets != nullptr ? khora_model_load(assets, options->file, pool, error) : (khora_asset){};
    if (asset.generation != 0) {
        print_counts(khora_model_get(assets, asset), options->json);
        print_size(khora_model_bounds(assets, asset, 0), options->json);
    }
    khora_assets_destroy(assets);
    khora_pool_destroy(pool);
    return asset.generation != 0 ? KHORA_OK : error->code;
}
