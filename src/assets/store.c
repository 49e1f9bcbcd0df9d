#include "assets/store.h"

#include "assets/loads.h"

// A generation keeps the kind in its low bits.
enum { PAGE_SIZE = 128, KIND_MASK = 7, GENERATION_STEP = KIND_MASK + 1 };

static const char* const kind_names[KHORA_ASSET_KIND_COUNT] = {"image", "material", "mesh", "model", "sound"};

static khora_asset_kind kind_of(khora_asset asset) {
    return (khora_asset_kind)(asset.generation & KIND_MASK);
}

khora_assets* khora_assets_create(const khora_assets_desc* desc, khora_error* error) {
    khora_assets_desc given = desc != nullptr ? *desc : (khora_assets_desc){};
    khora_assets* assets = khora_allocate(&given.allocator, 1, sizeof *assets);
    if (assets == nullptr) {
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for an asset store");
        return nullptr;
    }
    if (khora_asset_settings_init(&assets->settings, &given, error) != KHORA_OK) {
        khora_release(&given.allocator, assets);
        return nullptr;
    }
    return assets;
}

static void free_contents(khora_assets* assets, khora_asset_record* record) {
    khora_load_destroy(assets, record->load);
    khora_storage_release(record->storage);
    record->data = nullptr;
    record->storage = nullptr;
    record->load = nullptr;
}

void khora_assets_destroy(khora_assets* assets) {
    if (assets == nullptr) {
        return;
    }
    khora_allocator allocator = assets->settings.allocator;
    for (int kind = 0; kind < KHORA_ASSET_KIND_COUNT; kind++) {
        khora_asset_table* table = &assets->tables[kind];
        for (size_t i = 0; i < table->count; i++) {
            free_contents(assets, khora_store_record(assets, (khora_asset_kind)kind, i));
        }
        for (size_t i = 0; i < table->page_count; i++) {
            khora_release(&allocator, table->pages[i]);
        }
        khora_release(&allocator, table->pages);
    }
    khora_release(&allocator, assets);
}

khora_asset_record* khora_store_record(const khora_assets* assets, khora_asset_kind kind, size_t index) {
    return &assets->tables[kind].pages[index / PAGE_SIZE][index % PAGE_SIZE];
}

khora_asset_record* khora_store_find(const khora_assets* assets, khora_asset_kind kind, khora_asset asset) {
    if (kind >= KHORA_ASSET_KIND_COUNT || asset.index >= assets->tables[kind].count) {
        return nullptr;
    }
    khora_asset_record* record = khora_store_record(assets, kind, asset.index);
    return record->handle.generation == asset.generation && record->holders > 0 ? record : nullptr;
}

khora_asset_record* khora_store_require(const khora_assets* assets, khora_asset_kind kind, khora_asset asset,
                                        khora_error* error) {
    khora_asset_record* record = khora_store_find(assets, kind, asset);
    if (record == nullptr) {
        const char* name = kind < KHORA_ASSET_KIND_COUNT ? kind_names[kind] : "asset";
        khora_fail(error, KHORA_ERROR_MISUSE, "the handle names no %s in this store", name);
    }
    return record;
}

bool khora_store_accepts(const khora_assets* assets, khora_asset_kind kind, khora_asset asset) {
    return asset.generation == 0 || khora_store_find(assets, kind, asset) != nullptr;
}

bool khora_store_make_room(khora_assets* assets, khora_asset_kind kind, size_t count) {
    const khora_allocator* allocator = &assets->settings.allocator;
    khora_asset_table* table = &assets->tables[kind];
    while (table->page_count * PAGE_SIZE + table->free_count < table->count + count) {
        if (!KHORA_RESERVE(allocator, table->pages, table->page_capacity, table->page_count + 1)) {
            return false;
        }
        table->pages[table->page_count] = khora_allocate(allocator, PAGE_SIZE, sizeof(khora_asset_record));
        if (table->pages[table->page_count] == nullptr) {
            return false;
        }
        table->page_count++;
    }
    return true;
}

khora_asset_record* khora_store_add(khora_assets* assets, khora_asset_kind kind) {
    khora_asset_table* table = &assets->tables[kind];
    khora_asset_record* record = table->first_free;
    if (record != nullptr) {
        table->first_free = record->next_free;
        table->free_count--;
    } else {
        record = khora_store_record(assets, kind, table->count);
        record->handle = (khora_asset){(uint32_t)table->count++, kind};
    }
    record->handle.generation += GENERATION_STEP;
    record->holders = 1;
    record->version = ++assets->version;
    return record;
}

typedef void visitor(khora_assets* assets, khora_asset asset);

static void visit_all(khora_assets* assets, const khora_asset* list, int count, visitor* visit) {
    for (int i = 0; i < count; i++) {
        visit(assets, list[i]);
    }
}

static void visit_mesh(khora_assets* assets, const khora_mesh* mesh, visitor* visit) {
    for (int i = 0; i < mesh->primitive_count; i++) {
        const khora_primitive* primitive = &mesh->primitives[i];
        visit(assets, primitive->material);
        for (int variant = 0; variant < primitive->variant_count; variant++) {
            visit(assets, primitive->variants[variant].material);
        }
    }
}

// Assets refer only to those of earlier kinds, so a release goes at most three deep.
static void visit_references(khora_assets* assets, khora_asset_kind kind, const void* data, visitor* visit) {
    if (data == nullptr) {
        return;
    }
    if (kind == KHORA_ASSET_MATERIAL) {
        const khora_material* material = data;
        for (int role = 0; role < KHORA_TEXTURE_ROLE_COUNT; role++) {
            visit(assets, material->textures[role].image);
        }
    } else if (kind == KHORA_ASSET_MESH) {
        visit_mesh(assets, data, visit);
    } else if (kind == KHORA_ASSET_MODEL) {
        const khora_model* model = data;
        visit_all(assets, model->meshes, model->mesh_count, visit);
        visit_all(assets, model->materials, model->material_count, visit);
        visit_all(assets, model->images, model->image_count, visit);
    }
}

static void add_holder(khora_assets* assets, khora_asset asset) {
    khora_asset_record* record = khora_store_find(assets, kind_of(asset), asset);
    if (record != nullptr) {
        record->holders++;
    }
}

void khora_store_fill(khora_assets* assets, khora_asset_record* record, void* data, khora_storage* storage) {
    visit_references(assets, kind_of(record->handle), data, add_holder);
    visit_references(assets, kind_of(record->handle), record->data, khora_asset_release);
    khora_storage_retain(storage);
    khora_storage_release(record->storage);
    record->data = data;
    record->storage = storage;
    record->version = ++assets->version;
}

void khora_store_announce(khora_assets* assets, khora_asset_record* record) {
    record->position = ++assets->version;
    if (record == assets->latest_change || kind_of(record->handle) == KHORA_ASSET_SOUND) {
        return;
    }
    if (record->later != nullptr) {
        record->later->earlier = record->earlier;
    }
    if (record->earlier != nullptr) {
        record->earlier->later = record->later;
    }
    record->earlier = assets->latest_change;
    record->later = nullptr;
    if (record->earlier != nullptr) {
        record->earlier->later = record;
    }
    assets->latest_change = record;
}

khora_asset khora_store_put(khora_assets* assets, khora_asset_kind kind, khora_asset_record* record, void* data,
                            khora_storage* storage, khora_error* error) {
    khora_asset handle = {};
    if (khora_storage_failed(storage) || (record == nullptr && !khora_store_make_room(assets, kind, 1))) {
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for the %s", kind_names[kind]);
    } else {
        record = record != nullptr ? record : khora_store_add(assets, kind);
        khora_store_fill(assets, record, data, storage);
        khora_store_announce(assets, record);
        handle = record->handle;
    }
    khora_storage_release(storage);
    return handle;
}

bool khora_asset_is_valid(const khora_assets* assets, khora_asset asset) {
    return khora_store_find(assets, kind_of(asset), asset) != nullptr;
}

khora_asset khora_asset_retain(khora_assets* assets, khora_asset asset) {
    add_holder(assets, asset);
    return asset;
}

void khora_asset_release(khora_assets* assets, khora_asset asset) {
    khora_asset_record* record = khora_store_find(assets, kind_of(asset), asset);
    if (record == nullptr || --record->holders > 0) {
        return;
    }
    visit_references(assets, kind_of(asset), record->data, khora_asset_release);
    free_contents(assets, record);
    record->version = 0;
    khora_store_announce(assets, record);

    // An index whose generations have run out is retired, so that no handle ever comes back.
    if (asset.generation <= UINT32_MAX - GENERATION_STEP) {
        khora_asset_table* table = &assets->tables[kind_of(asset)];
        record->next_free = table->first_free;
        table->first_free = record;
        table->free_count++;
    }
}

uint64_t khora_assets_version(const khora_assets* assets) {
    return assets->version;
}

uint64_t khora_asset_version(const khora_assets* assets, khora_asset asset) {
    const khora_asset_record* record = khora_store_find(assets, kind_of(asset), asset);
    return record != nullptr ? record->version : 0;
}

static const khora_asset_record* first_change_after(const khora_assets* assets, const khora_asset_cursor* cursor) {
    const khora_asset_record* last_read = cursor->hint;
    if (last_read != nullptr && last_read->position == cursor->position) {
        return last_read->later;
    }
    const khora_asset_record* first = nullptr;
    for (const khora_asset_record* record = assets->latest_change;
         record != nullptr && record->position > cursor->position; record = record->earlier) {
        first = record;
    }
    return first;
}

bool khora_next_asset_change(const khora_assets* assets, khora_asset_cursor* cursor, khora_asset_change* change) {
    for (const khora_asset_record* record = first_change_after(assets, cursor); record != nullptr;
         record = record->later) {
        *cursor = (khora_asset_cursor){record->position, record};

        // A newer version than its place is one that is still on its way, and will be announced again.
        if (record->version < record->position) {
            *change = (khora_asset_change){record->handle, kind_of(record->handle), record->version};
            return true;
        }
    }
    return false;
}
