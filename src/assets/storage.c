#include "assets/storage.h"

#include <string.h>

enum { ALIGNMENT = 16, SMALLEST_BLOCK = 256, LARGEST_SHARED_BLOCK = 1 << 20 };

typedef struct block {
    alignas(ALIGNMENT) struct block* next;
} block;

typedef struct adoption {
    struct adoption* next;
    void* memory;
} adoption;

struct khora_storage {
    alignas(ALIGNMENT) khora_allocator allocator;
    block* blocks;
    adoption* adopted;
    char* free;
    size_t room;
    size_t block_size;
    size_t holders;
    bool failed;
};

khora_storage* khora_storage_create(const khora_allocator* allocator, size_t size) {
    khora_storage* storage = khora_allocate_uninitialized(allocator, 1, sizeof *storage + size);
    if (storage != nullptr) {
        *storage = (khora_storage){
            .allocator = *allocator,
            .free = (char*)(storage + 1),
            .room = size,
            .block_size = SMALLEST_BLOCK,
            .holders = 1,
        };
    }
    return storage;
}

khora_storage* khora_storage_retain(khora_storage* storage) {
    if (storage != nullptr) {
        storage->holders++;
    }
    return storage;
}

void khora_storage_release(khora_storage* storage) {
    if (storage == nullptr || --storage->holders > 0) {
        return;
    }
    khora_allocator allocator = storage->allocator;
    for (const adoption* each = storage->adopted; each != nullptr; each = each->next) {
        khora_release(&allocator, each->memory);
    }
    while (storage->blocks != nullptr) {
        block* next = storage->blocks->next;
        khora_release(&allocator, storage->blocks);
        storage->blocks = next;
    }
    khora_release(&allocator, storage);
}

static char* add_block(khora_storage* storage, size_t size) {
    block* added =
        size < PTRDIFF_MAX ? khora_allocate_uninitialized(&storage->allocator, 1, sizeof *added + size) : nullptr;
    if (added == nullptr) {
        storage->failed = true;
        return nullptr;
    }
    added->next = storage->blocks;
    storage->blocks = added;
    return (char*)(added + 1);
}

static bool start_shared_block(khora_storage* storage, size_t size) {
    char* added = add_block(storage, size);
    if (added != nullptr) {
        storage->free = added;
        storage->room = size;
    }
    return added != nullptr;
}

void khora_storage_expect(khora_storage* storage, size_t size) {
    if (size > storage->room) {
        start_shared_block(storage, size);
    }
}

void* khora_storage_allocate(khora_storage* storage, size_t size) {
    if (storage == nullptr) {
        return nullptr;
    }
    if (size > storage->room) {
        // A large request gets a block to itself, so that little of a shared one is ever left over.
        if (size > storage->block_size / 2) {
            return add_block(storage, size);
        }
        if (!start_shared_block(storage, storage->block_size)) {
            return nullptr;
        }
        storage->block_size *= storage->block_size < LARGEST_SHARED_BLOCK ? 2 : 1;
    }
    char* memory = storage->free;
    size_t aligned = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    size_t taken = aligned < storage->room ? aligned : storage->room;
    storage->free += taken;
    storage->room -= taken;
    return memory;
}

bool khora_storage_adopt(khora_storage* storage, void* memory) {
    adoption* added = khora_storage_copy(storage, &(adoption){storage->adopted, memory}, sizeof *added);
    storage->adopted = added != nullptr ? added : storage->adopted;
    return added != nullptr;
}

bool khora_storage_failed(const khora_storage* storage) {
    return storage == nullptr || storage->failed;
}

void* khora_storage_copy(khora_storage* storage, const void* bytes, size_t size) {
    void* copy = bytes != nullptr ? khora_storage_allocate(storage, size) : nullptr;
    return copy != nullptr ? memcpy(copy, bytes, size) : nullptr;
}

const char* khora_storage_text(khora_storage* storage, const char* text) {
    return text != nullptr && text[0] != '\0' ? khora_storage_copy(storage, text, strlen(text) + 1) : "";
}
