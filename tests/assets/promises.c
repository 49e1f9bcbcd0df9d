#include "promises.h"

typedef struct audit {
    const khora_assets* assets;
    const khora_model* model;
    const char* broken;
} audit;

static bool require(audit* check, bool condition, const char* promise) {
    if (!condition && check->broken == nullptr) {
        check->broken = promise;
    }
    return condition;
}

static bool in_range(int index, int least, int count) {
    return index >= least && index < count;
}

static void check_floats(audit* check, const void* array, size_t count) {
    bool finite = true;
    for (size_t i = 0; array != nullptr && i < count; i++) {
        finite &= isfinite(((const float*)array)[i]) != 0;
    }
    require(check, finite, "numbers are finite");
}

static void check_influences(audit* check, const khora_primitive* primitive) {
    require(check, (primitive->joints == nullptr) == (primitive->weights == nullptr),
            "joints and weights come together");
    for (size_t i = 0; primitive->weights != nullptr && i < primitive->vertex_count; i++) {
        khora_vec4 weights = primitive->weights[i];
        require(check, fabsf(weights.x + weights.y + weights.z + weights.w - 1) < 1e-5f, "weights add up to 1");
        for (int slot = 0; slot < 4; slot++) {
            require(check, primitive->joints[i].index[slot] < primitive->joint_limit, "joints are below the limit");
        }
    }
}

static void check_primitive(audit* check, const khora_primitive* primitive, int target_count) {
    size_t count = primitive->vertex_count;
    require(check, primitive->index_count > 0 && primitive->index_count % (3 - primitive->topology) == 0,
            "indices make whole shapes");
    for (size_t i = 0; i < primitive->index_count; i++) {
        require(check, primitive->indices[i] < count, "indices are in range");
    }
    for (size_t i = 0; i < count; i++) {
        khora_box grown = khora_box_add_point(primitive->bounds, primitive->positions[i]);
        require(check,
                grown.min.x == primitive->bounds.min.x && grown.max.y == primitive->bounds.max.y &&
                    grown.max.z == primitive->bounds.max.z,
                "bounds hold the vertices");
    }
    check_floats(check, primitive->positions, 3 * count);
    check_floats(check, primitive->normals, 3 * count);
    check_floats(check, primitive->tangents, 4 * count);
    check_floats(check, primitive->uvs[0], 2 * count);
    check_floats(check, primitive->uvs[1], 2 * count);
    check_floats(check, primitive->colors, 4 * count);
    check_influences(check, primitive);
    for (int i = 0; i < target_count; i++) {
        check_floats(check, primitive->targets[i].positions, 3 * count);
        check_floats(check, primitive->targets[i].normals, 3 * count);
        check_floats(check, primitive->targets[i].tangents, 3 * count);
    }
    require(check, khora_material_get(check->assets, primitive->material) != nullptr, "a primitive has a material");
    for (int i = 0; i < primitive->variant_count; i++) {
        require(check,
                in_range(primitive->variants[i].variant - 1, 0, check->model->variant_count) &&
                    khora_material_get(check->assets, primitive->variants[i].material) != nullptr,
                "variants are in range");
    }
}

static void check_material(audit* check, const khora_material* material) {
    for (int role = 0; role < KHORA_TEXTURE_ROLE_COUNT; role++) {
        const khora_texture* texture = &material->textures[role];
        const khora_image* image = khora_image_get(check->assets, texture->image);
        bool color = role == KHORA_TEXTURE_COLOR || role == KHORA_TEXTURE_EMISSIVE ||
                     role == KHORA_TEXTURE_SPECULAR_COLOR || role == KHORA_TEXTURE_SHEEN_COLOR;
        require(check, in_range(texture->uv_set, 0, 2), "a UV set is 0 or 1");
        require(check, (image == nullptr) == (texture->image.generation == 0), "a texture's image exists");
        require(check, image == nullptr || (image->color_space == KHORA_COLOR_SRGB) == color,
                "an image is in its role's colour space");
    }
}

static void check_parts(audit* check) {
    const khora_model* model = check->model;
    for (int i = 0; i < model->image_count; i++) {
        const khora_image* image = khora_image_get(check->assets, model->images[i]);
        require(check, image->width > 0 && image->height > 0 && image->name != nullptr, "an image is whole");
        volatile uint8_t last = image->pixels[(size_t)image->width * image->height * 4 - 1];
        (void)last;
    }
    for (int i = 0; i < model->material_count; i++) {
        check_material(check, khora_material_get(check->assets, model->materials[i]));
    }
    for (int i = 0; i < model->mesh_count; i++) {
        const khora_mesh* mesh = khora_mesh_get(check->assets, model->meshes[i]);
        check_floats(check, mesh->weights, (size_t)mesh->target_count);
        for (int primitive = 0; primitive < mesh->primitive_count; primitive++) {
            check_primitive(check, &mesh->primitives[primitive], mesh->target_count);
        }
    }
}

static int target_count_of(const audit* check, const khora_node* node) {
    return node->mesh >= 0 ? khora_mesh_get(check->assets, check->model->meshes[node->mesh])->target_count : 0;
}

static void check_order(audit* check, const int* nodes, int count) {
    bool* seen = khora_allocate(nullptr, (size_t)check->model->node_count, sizeof *seen);
    for (int i = 0; seen != nullptr && i < count; i++) {
        int parent = check->model->nodes[nodes[i]].parent;
        require(check, !seen[nodes[i]] && (parent < 0 || seen[parent]), "each node comes once, after its parent");
        seen[nodes[i]] = true;
    }
    khora_release(nullptr, seen);
}

static void check_nodes(audit* check) {
    const khora_model* model = check->model;
    for (const khora_node* node = model->nodes; node < model->nodes + model->node_count; node++) {
        require(check,
                in_range(node->mesh, -1, model->mesh_count) && in_range(node->skin, -1, model->skin_count) &&
                    in_range(node->camera, -1, model->camera_count) && in_range(node->light, -1, model->light_count),
                "a node's indices are in range");
        check_floats(check, &node->transform, 10);
        check_floats(check, node->details->instances, 10 * (size_t)node->details->instance_count);
        check_floats(check, node->details->weights, (size_t)target_count_of(check, node));
    }
    check_order(check, model->node_order, model->node_count);
    require(check, in_range(model->default_scene, 0, model->scene_count), "there is a default scene");
    for (int i = 0; i < model->scene_count; i++) {
        check_order(check, model->scenes[i].nodes, model->scenes[i].node_count);
    }
    for (const khora_skin* skin = model->skins; skin < model->skins + model->skin_count; skin++) {
        check_floats(check, skin->inverse_bind, 16 * (size_t)skin->joint_count);
        for (int i = 0; i < skin->joint_count; i++) {
            require(check, in_range(skin->joints[i], 0, model->node_count), "joints are nodes");
        }
    }
}

static void check_channel(audit* check, const khora_channel* channel, float duration) {
    const int widths[] = {3, 4, 3, target_count_of(check, &check->model->nodes[channel->node])};
    size_t values_per_key = channel->interpolation == KHORA_INTERPOLATION_CUBIC ? 3 : 1;
    require(check, channel->key_count > 0 && channel->width == widths[channel->path], "a channel fits its node");
    check_floats(check, channel->values, values_per_key * (size_t)channel->key_count * (size_t)channel->width);
    for (int i = 0; i < channel->key_count; i++) {
        require(check, channel->times[i] <= (i + 1 < channel->key_count ? channel->times[i + 1] : duration),
                "times never fall");
    }
}

const char* broken_promise(const khora_assets* assets, khora_asset asset) {
    audit check = {assets, khora_model_get(assets, asset), nullptr};
    if (check.model == nullptr) {
        return "the model is ready";
    }
    check_parts(&check);
    check_nodes(&check);
    for (const khora_clip* clip = check.model->clips; clip < check.model->clips + check.model->clip_count; clip++) {
        for (int i = 0; i < clip->channel_count; i++) {
            check_channel(&check, &clip->channels[i], clip->duration);
        }
    }
    return check.broken;
}
