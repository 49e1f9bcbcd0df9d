// Where a model's arrays live. A buffer that is nearly all in the store's form is kept as it was read, which spares a
// copy and half the memory. The rest is decoded into one block.
#include "assets/gltf_reader.h"

static bool has_stored_form(const khora_gltf_accessor* accessor) {
    const khora_gltf_elements* elements = &accessor->elements;
    return elements->buffer != 0 && accessor->sparse == nullptr &&
           khora_gltf_component_size(elements->component_type) == sizeof(float) &&
           elements->stride == (size_t)elements->components * sizeof(float) &&
           (uintptr_t)elements->bytes % alignof(float) == 0;
}

// Returns whether the model now owns the file that the buffer lies in.
static bool keep_if_worthwhile(khora_gltf* gltf, int buffer, uint64_t usable_bytes) {
    bool is_chunk = buffer == 0 && gltf->buffers[0].bytes == gltf->binary_chunk.bytes;
    khora_file* file = is_chunk ? &gltf->file : &gltf->buffers[buffer];
    if (file->owned == nullptr || 4 * usable_bytes < 3 * file->size ||
        !khora_storage_adopt(gltf->out.storage, file->owned)) {
        return false;
    }
    file->owned = nullptr;
    gltf->model->counts.decoded_bytes += file->size;
    return true;
}

void khora_gltf_place_accessors(khora_gltf* gltf) {
    uint64_t* usable = khora_gltf_scratch(gltf, 1 + gltf->buffer_count, sizeof *usable); // By buffer, from 1.
    if (usable == nullptr) {
        return;
    }
    khora_gltf_accessor* end = gltf->accessors + gltf->accessor_count;
    for (const khora_gltf_accessor* accessor = gltf->accessors; accessor < end; accessor++) {
        usable[accessor->elements.buffer] += has_stored_form(accessor) ? khora_gltf_decoded_size(accessor) : 0;
    }
    for (int i = 0; i < gltf->buffer_count; i++) {
        usable[i + 1] = keep_if_worthwhile(gltf, i, usable[i + 1]) ? usable[i + 1] : 0;
    }
    uint64_t to_decode = 0;
    for (khora_gltf_accessor* accessor = gltf->accessors; accessor < end; accessor++) {
        accessor->stays_in_place = usable[accessor->elements.buffer] > 0 && has_stored_form(accessor);
        bool is_copied = accessor->elements.bytes != nullptr && !accessor->stays_in_place;
        to_decode += is_copied ? khora_gltf_decoded_size(accessor) : 0;
    }
    khora_storage_expect(gltf->out.storage, to_decode);
    if (khora_storage_failed(gltf->out.storage)) {
        khora_gltf_fail(gltf, KHORA_ERROR_OUT_OF_MEMORY, "out of memory");
    }
}
