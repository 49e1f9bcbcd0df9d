#include "base/system.h"

#include <stdckdint.h>
#include <string.h>

void* khora_allocate_uninitialized(const khora_allocator* allocator, size_t count, size_t item_size) {
    ptrdiff_t bytes = 0;
    if (ckd_mul(&bytes, count, item_size)) {
        return nullptr;
    }
    size_t size = bytes > 0 ? (size_t)bytes : 1;
    if (allocator != nullptr && allocator->allocate != nullptr) {
        return allocator->allocate(allocator->context, size, KHORA_CACHE_LINE);
    }
    return khora_system_allocate(size, KHORA_CACHE_LINE);
}

void* khora_allocate(const khora_allocator* allocator, size_t count, size_t item_size) {
    void* memory = khora_allocate_uninitialized(allocator, count, item_size);
    return memory != nullptr ? memset(memory, 0, count * item_size) : nullptr;
}

void khora_release(const khora_allocator* allocator, void* memory) {
    if (allocator == nullptr || allocator->allocate == nullptr) {
        khora_system_release(memory);
    } else if (memory != nullptr && allocator->release != nullptr) {
        allocator->release(allocator->context, memory);
    }
}

bool khora_reserve(const khora_allocator* allocator, void* items, size_t* capacity, size_t count, size_t item_size) {
    if (count <= *capacity) {
        return true;
    }
    size_t grown_capacity = count > 2 * *capacity ? count : 2 * *capacity;
    char* grown = khora_allocate_uninitialized(allocator, grown_capacity, item_size);
    if (grown == nullptr) {
        return false;
    }
    // The caller's pointer has its own type, so it is read and written as bytes.
    void* old = nullptr;
    memcpy((void*)&old, items, sizeof old);
    size_t kept = *capacity * item_size;
    if (kept > 0) {
        memcpy(grown, old, kept);
    }
    memset(grown + kept, 0, (grown_capacity * item_size) - kept);
    khora_release(allocator, old);
    memcpy(items, (const void*)&grown, sizeof grown);
    *capacity = grown_capacity;
    return true;
}
