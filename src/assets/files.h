// Reading files, under the rules that keep a model from reading what it should not. Any thread.
#pragma once

#include <khora/asset_store.h>

// Room for a path, with its terminator.
enum { KHORA_PATH_SIZE = 4096 };

// A store's descriptor with its defaults filled in. It never changes, so background work may read it.
typedef struct khora_asset_settings {
    char root[KHORA_PATH_SIZE]; // With links resolved; "" if there is none.
    khora_file_source files;
    khora_asset_limits limits;
    bool limits_expansion; // A model's decoded size is bounded by the size of its files too.
    khora_allocator allocator;
    khora_logger logger;
    khora_load_observer progress;
} khora_asset_settings;

khora_result khora_asset_settings_init(khora_asset_settings* settings, const khora_assets_desc* desc,
                                       khora_error* error);

// What a file on disk looked like when it was read; all but `path` are zero if it was missing.
typedef struct khora_file_stamp {
    char* path; // Owned; null if there is nothing to watch.
    int64_t modified;
    int64_t size;
    uint64_t identity;
} khora_file_stamp;

bool khora_file_has_changed(const khora_file_stamp* stamp);

// Readable bytes that follow the contents of a file that we own, for the JSON parser.
enum { KHORA_FILE_PADDING = 64 };

// Zero is a closed file.
typedef struct khora_file {
    const uint8_t* bytes;
    size_t size;
    uint8_t* owned;
    bool lent; // By the host's source.
} khora_file;

khora_result khora_file_check_size(const khora_asset_settings* settings, uint64_t size, khora_error* error);

// Gives `file` uninitialised contents, to be written through `owned`.
khora_result khora_file_allocate(const khora_asset_settings* settings, khora_file* file, size_t size,
                                 khora_error* error);

// Reads a file that the host has named. The message of a failure leaves the name to the caller. `stamp` may be null.
khora_result khora_file_open(const khora_asset_settings* settings, const char* path, khora_file* file,
                             khora_file_stamp* stamp, khora_error* error);

// Opens a file on disk under the same rules, to be read in pieces, so at any size. The caller closes it.
khora_result khora_file_open_descriptor(const khora_asset_settings* settings, const char* path, int* descriptor,
                                        size_t* size, khora_error* error);

// Writes the folder from which the references of the model at `path` start.
void khora_file_folder(const khora_asset_settings* settings, const char* path, char folder[KHORA_PATH_SIZE]);

// Writes a name that is the same for every path to one file.
void khora_file_key(const khora_asset_settings* settings, const char* path, char key[KHORA_PATH_SIZE]);

// Reads what a model refers to: a data URI or a relative path. KHORA_ERROR_IO means that the reference is allowed but
// could not be read.
khora_result khora_file_open_uri(const khora_asset_settings* settings, const char* folder, const char* uri,
                                 size_t length, khora_file* file, khora_file_stamp* stamp, khora_error* error);

void khora_file_close(const khora_asset_settings* settings, khora_file* file);

// Fails with KHORA_ERROR_IO and the system's words for `errno`.
khora_result khora_fail_with_errno(khora_error* error);
