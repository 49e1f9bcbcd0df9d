// The order of a load: open the file and its images; decode the geometry and each image side by side; finish.
#include "assets/gltf_reader.h"

typedef void part_reader(khora_gltf* gltf);

static void read_parts(khora_gltf* gltf, part_reader* const* parts) {
    for (; *parts != nullptr && khora_gltf_going(gltf); parts++) {
        (*parts)(gltf);
    }
}

void khora_file_stamps_release(const khora_allocator* allocator, khora_file_stamps* stamps) {
    for (size_t i = 0; i < stamps->count; i++) {
        khora_release(allocator, stamps->items[i].path);
    }
    khora_release(allocator, stamps->items);
    *stamps = (khora_file_stamps){};
}

// The model's own file comes first, then a place for each buffer and each image.
static void reserve_stamps(khora_gltf* gltf) {
    size_t count = 1 + khora_json_count(khora_json_member(gltf->root, "buffers")) +
                   khora_json_count(khora_json_member(gltf->root, "images"));
    if (khora_gltf_charge(gltf, count * sizeof(khora_file_stamp)) &&
        !KHORA_RESERVE(&gltf->settings->allocator, gltf->stamps.items, gltf->stamps.count, count)) {
        khora_gltf_fail(gltf, KHORA_ERROR_OUT_OF_MEMORY, "out of memory");
    }
}

static void open_file(khora_gltf* gltf) {
    char folder[KHORA_PATH_SIZE];
    khora_file_folder(gltf->settings, gltf->model->path, folder);
    gltf->folder = khora_storage_text(gltf->scratch, folder);
    khora_error error = {KHORA_ERROR_OUT_OF_MEMORY, "out of memory"};
    khora_result result = gltf->folder != nullptr ? KHORA_OK : error.code;
    if (result == KHORA_OK && gltf->file.bytes != nullptr) {
        result = khora_file_check_size(gltf->settings, gltf->file.size, &error);
    } else if (result == KHORA_OK) {
        result = khora_file_open(gltf->settings, gltf->model->path, &gltf->file, &gltf->stamps.items[0], &error);
    }
    if (result != KHORA_OK) {
        khora_gltf_fail(gltf, result, "%s", error.message);
    } else {
        khora_gltf_count_input(gltf, &gltf->file);
    }
}

static void open_stage(khora_gltf* gltf) {
    static part_reader* const parts[] = {
        reserve_stamps,
        open_file,
        khora_gltf_read_document,
        reserve_stamps,
        khora_gltf_read_buffers,
        khora_gltf_read_views,
        khora_gltf_read_accessors,
        khora_gltf_list_images,
        khora_gltf_read_materials,
        khora_gltf_open_images,
        nullptr,
    };
    read_parts(gltf, parts);
    atomic_fetch_add_explicit(&gltf->progress, KHORA_GLTF_OPEN_SHARE, memory_order_relaxed);
}

static void read_geometry(khora_gltf* gltf) {
    static part_reader* const parts[] = {
        khora_gltf_place_accessors,
        khora_gltf_read_meshes,
        khora_gltf_read_cameras_and_lights,
        khora_gltf_read_skins,
        khora_gltf_read_nodes,
        khora_gltf_read_clips,
        nullptr,
    };
    read_parts(gltf, parts);
    atomic_fetch_add_explicit(&gltf->progress, KHORA_GLTF_GEOMETRY_SHARE, memory_order_relaxed);
}

// Each thread takes items until time is up: first the geometry, then the images.
static void decode_items(void* state, size_t, size_t) {
    khora_gltf* gltf = state;
    do {
        int item = atomic_fetch_add(&gltf->next_item, 1);
        if (item > gltf->image_count) {
            return;
        }
        if (item == 0) {
            read_geometry(gltf);
        } else {
            khora_gltf_decode_image(gltf, item - 1);
        }
    } while (khora_gltf_going(gltf) && khora_now(nullptr) < gltf->deadline);
}

static void decode_stage(khora_gltf* gltf) {
    int threads = khora_pool_threads(gltf->pool);
    int left = 1 + gltf->image_count - gltf->next_item;
    khora_parallel_for(gltf->pool, (size_t)(left < threads ? left : threads), 1, decode_items, gltf);
}

static void make_handle_lists(khora_gltf* gltf) {
    khora_model* model = gltf->model;
    khora_asset** handles = gltf->out.handles;
    model->images = handles[KHORA_ASSET_IMAGE] = khora_gltf_kept(gltf, model->image_count, sizeof(khora_asset));
    model->materials = handles[KHORA_ASSET_MATERIAL] =
        khora_gltf_kept(gltf, model->material_count, sizeof(khora_asset));
    model->meshes = handles[KHORA_ASSET_MESH] = khora_gltf_kept(gltf, model->mesh_count, sizeof(khora_asset));
}

static void release_scratch(khora_gltf* gltf) {
    if (gltf->scratch == nullptr) {
        return;
    }
    khora_gltf_close_images(gltf);
    for (int i = 0; i < gltf->view_count; i++) {
        khora_draco_destroy(gltf->views[i].draco);
    }
    for (int i = 0; i < gltf->buffer_count; i++) {
        khora_file_close(gltf->settings, &gltf->buffers[i]);
    }
    khora_file_close(gltf->settings, &gltf->file);
    khora_json_destroy(gltf->document);
    khora_release(&gltf->settings->allocator, gltf->inputs.entries);
    khora_storage_release(gltf->scratch);
    gltf->scratch = nullptr;
}

static void finish_stage(khora_gltf* gltf) {
    static part_reader* const parts[] = {khora_gltf_finish_images, make_handle_lists, nullptr};
    read_parts(gltf, parts);
    release_scratch(gltf);
    atomic_store(&gltf->done, true);
}

bool khora_gltf_run(khora_gltf* gltf, khora_pool* pool, int64_t deadline) {
    gltf->pool = pool;
    gltf->deadline = deadline;
    do {
        if (!gltf->opened) {
            open_stage(gltf);
            gltf->opened = true;
        } else if (khora_gltf_going(gltf) && gltf->next_item <= gltf->image_count) {
            decode_stage(gltf);
        } else {
            finish_stage(gltf);
            return true;
        }
    } while (khora_now(nullptr) < deadline);
    return false;
}

khora_gltf* khora_gltf_create(const khora_asset_settings* settings, const char* path, const void* bytes, size_t size) {
    khora_gltf* gltf = khora_allocate(&settings->allocator, 1, sizeof *gltf);
    if (gltf == nullptr) {
        return nullptr;
    }
    gltf->settings = settings;
    gltf->file = (khora_file){.bytes = bytes, .size = size};
    gltf->scratch = khora_storage_create(&settings->allocator, 4096);
    gltf->out.storage = khora_storage_create(&settings->allocator, 4096);
    khora_model model = {.path = khora_storage_text(gltf->out.storage, path)};
    gltf->model = gltf->out.model = khora_storage_copy(gltf->out.storage, &model, sizeof model);
    if (gltf->scratch == nullptr || khora_storage_failed(gltf->out.storage)) {
        khora_gltf_destroy(gltf);
        return nullptr;
    }
    return gltf;
}

void khora_gltf_destroy(khora_gltf* gltf) {
    if (gltf == nullptr) {
        return;
    }
    release_scratch(gltf);
    khora_storage_release(gltf->out.storage);
    khora_file_stamps_release(&gltf->settings->allocator, &gltf->stamps);
    khora_release(&gltf->settings->allocator, gltf);
}

void khora_gltf_cancel(khora_gltf* gltf) {
    atomic_store(&gltf->stopped, true);
}

float khora_gltf_progress(const khora_gltf* gltf) {
    return (float)atomic_load_explicit(&gltf->progress, memory_order_relaxed) * 1e-6f;
}

bool khora_gltf_is_done(const khora_gltf* gltf) {
    return atomic_load(&gltf->done);
}

khora_decoded_model* khora_gltf_result(khora_gltf* gltf, khora_error* error) {
    if (khora_gltf_going(gltf)) {
        return &gltf->out;
    }
    if (gltf->error.code == KHORA_OK) {
        khora_fail(error, KHORA_ERROR_FAILED, "%s: the load was cancelled", gltf->model->path);
    } else if (error != nullptr) {
        *error = gltf->error;
    }
    return nullptr;
}

khora_file_stamps khora_gltf_take_stamps(khora_gltf* gltf) {
    khora_file_stamps stamps = gltf->stamps;
    gltf->stamps = (khora_file_stamps){};
    return stamps;
}
