// The store's insides: a record for each asset, and the list of changes.
#pragma once

#include "assets/files.h"
#include "assets/storage.h"

#include <khora/model.h>

typedef struct khora_load khora_load;

// Records never move, and outlive their assets: a freed one stays in the list of changes until it is used again.
typedef struct khora_asset_record {
    khora_asset handle;
    uint64_t holders;  // 0 once it is freed.
    uint64_t version;  // 0 once it is freed.
    uint64_t position; // In the list of changes; 0 if it has never been there.
    struct khora_asset_record* earlier;
    struct khora_asset_record* later;
    struct khora_asset_record* next_free;

    void* data; // The public struct of its kind, inside `storage`.
    khora_storage* storage;
    khora_load* load; // Models only.
} khora_asset_record;

typedef struct khora_asset_table {
    khora_asset_record** pages;
    size_t page_capacity;
    size_t page_count;
    size_t count; // Indices handed out so far.
    khora_asset_record* first_free;
    size_t free_count;
} khora_asset_table;

// Loads in order of arrival.
typedef struct khora_load_queue {
    khora_load* first;
    khora_load* last;
} khora_load_queue;

enum { KHORA_LOAD_BUCKETS = 1024 };

struct khora_assets {
    khora_asset_settings settings;
    khora_asset_table tables[KHORA_ASSET_KIND_COUNT];
    uint64_t version;
    khora_asset_record* latest_change;

    khora_load* shared[KHORA_LOAD_BUCKETS]; // By the hash of the file's path.
    khora_load_queue waiting;
    khora_load_queue uploading;
    uint64_t models_readied; // Tells the agent when to look for spawned models that are behind.
};

// The record of a living asset of that kind, or null.
khora_asset_record* khora_store_find(const khora_assets* assets, khora_asset_kind kind, khora_asset asset);

// The record at an index below the table's count, living or not.
khora_asset_record* khora_store_record(const khora_assets* assets, khora_asset_kind kind, size_t index);

// Makes sure that `count` calls of `khora_store_add` have room.
bool khora_store_make_room(khora_assets* assets, khora_asset_kind kind, size_t count);

// A record with one holder and no data yet.
khora_asset_record* khora_store_add(khora_assets* assets, khora_asset_kind kind);

// Gives the record new data and a new version. It then holds `storage` and the assets that `data` refers to.
void khora_store_fill(khora_assets* assets, khora_asset_record* record, void* data, khora_storage* storage);

// Moves the record to the end of the list of changes.
void khora_store_announce(khora_assets* assets, khora_asset_record* record);

// Fills and announces `record`, or a new one if that is null, and takes over the caller's hold on `storage`. Fails if
// an allocation from `storage` has.
khora_asset khora_store_put(khora_assets* assets, khora_asset_kind kind, khora_asset_record* record, void* data,
                            khora_storage* storage, khora_error* error);

// Finds the record to update, or fails as a misuse.
khora_asset_record* khora_store_require(const khora_assets* assets, khora_asset_kind kind, khora_asset asset,
                                        khora_error* error);

// Whether `asset` is zero or names an asset of that kind.
bool khora_store_accepts(const khora_assets* assets, khora_asset_kind kind, khora_asset asset);

// The result of an update, from what `khora_store_put` returned.
static inline khora_result khora_put_result(khora_asset asset) {
    return asset.generation != 0 ? KHORA_OK : KHORA_ERROR_OUT_OF_MEMORY;
}
