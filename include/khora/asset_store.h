// The asset store: owns meshes, materials, images and models, and hands out counted handles to them.
//
// Functions that take a const store may run on many threads at once. The others need it to themselves: in an engine
// that means the frame thread, between frames or in a hook. What a getter returns belongs to the store, and lasts
// until that asset is updated, reloaded or released. No function here needs a GPU.
//
// Errors: where a call can fail, a stale handle or a field that is not valid is KHORA_ERROR_MISUSE, and input past
// `khora_asset_limits` is KHORA_ERROR_LIMIT. A file gives KHORA_ERROR_IO, KHORA_ERROR_FORMAT or
// KHORA_ERROR_UNSUPPORTED, with a message that names it. Whatever makes or replaces an asset can also run out of
// memory.
#pragma once

#include <khora/pool.h>
#include <khora/slots.h>

KHORA_BEGIN_DECLARATIONS

typedef struct khora_assets khora_assets;

typedef enum khora_asset_kind {
    KHORA_ASSET_IMAGE,
    KHORA_ASSET_MATERIAL,
    KHORA_ASSET_MESH,
    KHORA_ASSET_MODEL,
    KHORA_ASSET_SOUND, ///< Never in the list of changes.
    KHORA_ASSET_KIND_COUNT,
} khora_asset_kind;

/// Names an asset. Zero is no asset, and the handle of a freed asset is never valid again.
typedef struct khora_asset {
    uint32_t index;      ///< Small and dense among the assets of its kind, from 0; reused once the asset is freed.
    uint32_t generation; ///< Never 0 in a valid handle. It also records the kind.
} khora_asset;

/// Input past a limit is refused with KHORA_ERROR_LIMIT before memory is set aside for it.
typedef struct khora_asset_limits {
    uint64_t file_size;  ///< Bytes in one file. Default 2 GiB.
    uint32_t image_size; ///< Pixels along one side of an image. Default 16,384.
    uint32_t nesting;    ///< Depth of JSON objects and arrays. Default 256.

    /// Bytes that a sound decodes to, or a model with its images. Default: 8 GiB, and for a model no more than 512 MiB
    /// plus 2,048 times the size of its files.
    uint64_t decoded_size;
} khora_asset_limits;

/// The host's own files, such as an archive, used in place of the disk. Called from any thread.
typedef struct khora_file_source {
    /// Points `*bytes` at the whole file. `path` is the model's path, or a reference joined to its folder, with '/'
    /// between parts and no "." or inner "..".
    khora_result (*open)(void* context, const char* path, const void** bytes, size_t* size, khora_error* error);
    void (*close)(void* context, const void* bytes); ///< Optional; once for each `open` that succeeded.
    void* context;
} khora_file_source;

/// Told about once a second, on the loading thread, how far a long `khora_model_load` has come: from 0 to 1.
typedef struct khora_load_observer {
    void (*report)(void* context, const char* path, float progress);
    void* context;
} khora_load_observer;

typedef struct khora_assets_desc {
    const char* root; ///< If set, no file outside this folder is read, not even through a link.
    khora_file_source files;
    khora_asset_limits limits;
    khora_allocator allocator;
    khora_logger logger; ///< Gets warnings about files that load in spite of a fault.
    khora_load_observer progress;
} khora_assets_desc;

/// An empty store that the caller owns, or null on failure. `desc` may be null. Any thread.
KHORA_API khora_assets* khora_assets_create(const khora_assets_desc* desc, khora_error* error);

/// Frees every asset, held or not. Remove the store's agent first.
KHORA_API void khora_assets_destroy(khora_assets* assets);

/// Whether the handle names an asset that has not been freed.
KHORA_API bool khora_asset_is_valid(const khora_assets* assets, khora_asset asset);

/// Adds a holder and returns `asset`. A call that makes or loads an asset counts its caller as one, and assets hold
/// those that they refer to. Components hold nothing. An invalid handle is ignored.
KHORA_API khora_asset khora_asset_retain(khora_assets* assets, khora_asset asset);

/// Removes a holder, and frees the asset if that was the last. An invalid handle is ignored.
KHORA_API void khora_asset_release(khora_assets* assets, khora_asset asset);

/// The service through which agents find the store.
typedef struct khora_asset_service {
    khora_assets* assets;
} khora_asset_service;
KHORA_SLOT(khora_asset_service)

// The rest is for code that keeps its own copy of assets, as the GPU does.

/// Grows whenever any asset is made, updated or freed.
KHORA_API uint64_t khora_assets_version(const khora_assets* assets);

/// Differs after every update of the asset, and from that of any other asset. 0 for an invalid handle.
KHORA_API uint64_t khora_asset_version(const khora_assets* assets, khora_asset asset);

/// A reader's place in the list of changes. Zero is the beginning.
typedef struct khora_asset_cursor {
    uint64_t position;
    const void* hint;
} khora_asset_cursor;

typedef struct khora_asset_change {
    khora_asset asset;
    khora_asset_kind kind;
    uint64_t version; ///< `khora_asset_version`: 0 if it was freed.
} khora_asset_change;

/// Gives the next index whose asset was made, updated or freed, or false if there is none. Only the latest change of
/// an index is kept, so it replaces whatever the reader has there. The cost follows the changes, not the store's size.
/// The parts of a model that streams in are listed once they have been uploaded.
KHORA_API bool khora_next_asset_change(const khora_assets* assets, khora_asset_cursor* cursor,
                                       khora_asset_change* change);

/// The service through which the assets agent sends a streamed model to the GPU, a little in each frame. Without it
/// a model is ready as soon as it is decoded.
typedef struct khora_asset_uploader {
    /// Sends about `*budget` more bytes of an image, material or mesh, always some, and lowers `*budget` by as many,
    /// to 0 at least. KHORA_PENDING asks to be called again for the same asset. The agent has exclusive access; it
    /// sends images first, then materials, then meshes, and may give up on an asset halfway by freeing it.
    khora_result (*upload)(void* state, khora_asset_kind kind, khora_asset asset, size_t* budget, khora_error* error);
    void* state;
} khora_asset_uploader;
KHORA_SLOT(khora_asset_uploader)

KHORA_END_DECLARATIONS
