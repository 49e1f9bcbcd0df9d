#include "assets/loads.h"

#include <string.h>

khora_load* khora_load_of(const khora_assets* assets, khora_asset model) {
    const khora_asset_record* record = khora_store_find(assets, KHORA_ASSET_MODEL, model);
    return record != nullptr ? record->load : nullptr;
}

// The link that points to the load with this key, or the one at the end of its chain.
static khora_load** find_shared(khora_assets* assets, const char* key) {
    khora_load** link = &assets->shared[khora_hash(0, key, strlen(key)) % KHORA_LOAD_BUCKETS];
    while (*link != nullptr && strcmp((*link)->key, key) != 0) {
        link = &(*link)->next_shared;
    }
    return link;
}

static void stop_sharing(khora_assets* assets, khora_load* load) {
    if (load->key != nullptr) {
        *find_shared(assets, load->key) = load->next_shared;
        load->key = nullptr;
    }
}

static void leave_queue(khora_load* load) {
    *(load->previous != nullptr ? &load->previous->next : &load->queue->first) = load->next;
    *(load->next != nullptr ? &load->next->previous : &load->queue->last) = load->previous;
}

void khora_load_move(khora_load* load, khora_load_queue* queue) {
    if (load->decoder != nullptr) {
        khora_gltf_cancel(load->decoder);
        load->decoder = nullptr;
    }
    if (load->queue != nullptr) {
        leave_queue(load);
    }
    load->queue = queue;
    if (queue != nullptr) {
        load->previous = queue->last;
        load->next = nullptr;
        *(queue->last != nullptr ? &queue->last->next : &queue->first) = load;
        queue->last = load;
    }
}

void khora_load_destroy(khora_assets* assets, khora_load* load) {
    if (load != nullptr) {
        khora_load_move(load, nullptr);
        stop_sharing(assets, load);
        khora_file_stamps_release(&assets->settings.allocator, &load->stamps);
        khora_release(&assets->settings.allocator, load);
    }
}

// A model with one holder. `key` is null for one that is not shared.
static khora_load* create_load(khora_assets* assets, const char* path, const char* key, khora_error* error) {
    size_t path_size = strlen(path) + 1;
    size_t key_size = key != nullptr ? strlen(key) + 1 : 0;
    khora_load* load = khora_store_make_room(assets, KHORA_ASSET_MODEL, 1)
                           ? khora_allocate(&assets->settings.allocator, 1, sizeof *load + path_size + key_size)
                           : nullptr;
    if (load == nullptr) {
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "%s: out of memory", path);
        return nullptr;
    }
    char* text = (char*)(load + 1);
    load->path = memcpy(text, path, path_size);
    if (key != nullptr) {
        load->key = memcpy(text + path_size, key, key_size);
        *find_shared(assets, key) = load;
    }
    load->state = KHORA_LOAD_QUEUED;
    load->record = khora_store_add(assets, KHORA_ASSET_MODEL);
    load->record->load = load;
    return load;
}

// Adds a holder to the file's load, which is new and waiting unless there was one.
static khora_load* hold_load(khora_assets* assets, const char* path, khora_error* error) {
    char key[KHORA_PATH_SIZE];
    khora_file_key(&assets->settings, path, key);
    khora_load* load = *find_shared(assets, key);
    if (load != nullptr) {
        load->record->holders++;
        return load;
    }
    load = create_load(assets, path, key, error);
    if (load != nullptr) {
        khora_load_move(load, &assets->waiting);
    }
    return load;
}

void khora_load_make_ready(khora_assets* assets, khora_load* load) {
    for (int kind = 0; kind < KHORA_ASSET_MODEL; kind++) {
        khora_model_parts parts = khora_parts_of(load->record->data, kind);
        for (int i = 0; i < parts.count; i++) {
            khora_store_announce(assets, khora_store_record(assets, (khora_asset_kind)kind, parts.handles[i].index));
        }
    }
    khora_store_announce(assets, load->record);
    khora_load_move(load, nullptr);
    load->state = KHORA_LOAD_READY;
    load->progress = 1;
    assets->models_readied++;
}

static void abandon(khora_assets* assets, khora_load* load, khora_load_state state) {
    khora_load_move(load, nullptr);
    stop_sharing(assets, load);
    khora_store_fill(assets, load->record, nullptr, nullptr);
    load->state = state;
}

void khora_load_fail(khora_assets* assets, khora_load* load, const khora_error* error) {
    if (load->state == KHORA_LOAD_READY) {
        khora_log(&assets->settings.logger, KHORA_LOG_WARNING, "%s; the last good version stays", error->message);
        khora_load_move(load, nullptr);
    } else {
        khora_log(&assets->settings.logger, KHORA_LOG_ERROR, "%s", error->message);
        load->error = *error;
        abandon(assets, load, KHORA_LOAD_FAILED);
    }
}

// What a failed attempt read is watched too: the next change there may mend it.
static khora_result take_result(khora_assets* assets, khora_load* load, khora_gltf* decoder, khora_error* error) {
    khora_file_stamps_release(&assets->settings.allocator, &load->stamps);
    load->stamps = khora_gltf_take_stamps(decoder);
    khora_decoded_model* decoded = khora_gltf_result(decoder, error);
    return decoded != nullptr ? khora_commit_model(assets, load->record, decoded, error) : KHORA_ERROR_FAILED;
}

void khora_load_accept(khora_assets* assets, khora_load* load, khora_gltf* decoder) {
    khora_error error;
    if (take_result(assets, load, decoder, &error) != KHORA_OK) {
        khora_load_fail(assets, load, &error);
    } else if (load->state == KHORA_LOAD_READY) {
        khora_load_make_ready(assets, load);
    } else {
        khora_load_move(load, &assets->uploading);
        load->state = KHORA_LOAD_UPLOADING;
        load->progress = KHORA_DECODING_SHARE;
    }
}

static bool decode_now(khora_assets* assets, khora_load* load, const void* bytes, size_t size, khora_pool* pool,
                       khora_error* error) {
    khora_gltf* decoder = khora_gltf_create(&assets->settings, load->path, bytes, size);
    if (decoder == nullptr) {
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "%s: out of memory", load->path);
        return false;
    }
    khora_load_observer observer = assets->settings.progress;
    while (!khora_gltf_run(decoder, pool, observer.report != nullptr ? khora_now(nullptr) + 1000000000 : INT64_MAX)) {
        if (observer.report != nullptr) {
            observer.report(observer.context, load->path, khora_gltf_progress(decoder));
        }
    }
    khora_result result = take_result(assets, load, decoder, error);
    khora_gltf_destroy(decoder);
    return result == KHORA_OK;
}

// Takes over the caller's hold on `load`, which may be null.
static khora_asset finish_now(khora_assets* assets, khora_load* load, const void* bytes, size_t size, khora_pool* pool,
                              khora_error* error) {
    if (load == nullptr) {
        return (khora_asset){};
    }
    if (load->record->data == nullptr && !decode_now(assets, load, bytes, size, pool, error)) {
        khora_asset_release(assets, load->record->handle);
        return (khora_asset){};
    }
    if (load->state != KHORA_LOAD_READY) {
        khora_load_make_ready(assets, load);
    }
    return load->record->handle;
}

khora_asset khora_model_load(khora_assets* assets, const char* path, khora_pool* pool, khora_error* error) {
    return finish_now(assets, hold_load(assets, path, error), nullptr, 0, pool, error);
}

khora_asset khora_model_load_bytes(khora_assets* assets, const char* path, const void* bytes, size_t size,
                                   khora_pool* pool, khora_error* error) {
    khora_load* load = create_load(assets, path, nullptr, error);
    return finish_now(assets, load, bytes != nullptr ? bytes : "", bytes != nullptr ? size : 0, pool, error);
}

khora_asset khora_model_request(khora_assets* assets, const char* path, khora_error* error) {
    const khora_load* load = hold_load(assets, path, error);
    return load != nullptr ? load->record->handle : (khora_asset){};
}

void khora_model_cancel(khora_assets* assets, khora_asset model) {
    khora_load* load = khora_load_of(assets, model);
    if (load != nullptr && load->state < KHORA_LOAD_READY) {
        abandon(assets, load, KHORA_LOAD_CANCELLED);
    }
}

khora_load_status khora_model_status(const khora_assets* assets, khora_asset model) {
    const khora_load* load = khora_load_of(assets, model);
    if (load == nullptr) {
        return (khora_load_status){};
    }
    return (khora_load_status){load->state, load->progress, load->state == KHORA_LOAD_FAILED ? &load->error : nullptr};
}

const khora_model* khora_model_get(const khora_assets* assets, khora_asset asset) {
    const khora_load* load = khora_load_of(assets, asset);
    return load != nullptr && load->state == KHORA_LOAD_READY ? load->record->data : nullptr;
}
