// Memory that is freed all at once, when its last holder lets go. One thread at a time.
#pragma once

#include <khora/base.h>

typedef struct khora_storage khora_storage;

// Storage with one holder, whose first `size` bytes need no further allocation. Null when out of memory.
khora_storage* khora_storage_create(const khora_allocator* allocator, size_t size);

// These two accept null.
khora_storage* khora_storage_retain(khora_storage* storage);
void khora_storage_release(khora_storage* storage);

// Uninitialised memory, aligned to 16 bytes. Null when out of memory or `storage` is null.
void* khora_storage_allocate(khora_storage* storage, size_t size);

// Says that about that many bytes are to come, so that they lie in one block, which can have huge pages.
void khora_storage_expect(khora_storage* storage, size_t size);

// Takes over a block from the storage's own allocator, unless memory runs out.
bool khora_storage_adopt(khora_storage* storage, void* memory);

// Whether any allocation has failed, so that a run of them needs one check. True for null.
bool khora_storage_failed(const khora_storage* storage);

// Null if `bytes` is.
void* khora_storage_copy(khora_storage* storage, const void* bytes, size_t size);

// Null is copied as "".
const char* khora_storage_text(khora_storage* storage, const char* text);
