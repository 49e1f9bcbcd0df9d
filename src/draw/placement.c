// Placing the objects that have moved: their bounds for culling, and their records on the GPU.
#include "draw/drawing.h"

enum {
    PLACE_GRAIN = 256,
    MEASURED_AT_ONCE = 2048,
    MEASURED_IN_A_FRAME = 512, // Of a larger scene.
    SCATTER_GROUP = 64,        // As in scatter.wgsl.
};

typedef struct placed_range {
    khora_box bounds;
    khora_box changed;
    bool reshaped; // An entity has been mirrored, or has begun or ceased to bend, and needs other kinds.
} placed_range;

typedef struct placing {
    khora_drawing* drawing;
    placed_range* ranges;
    khora_box* changes; // One for each entity, if there are few; otherwise null.
} placing;

static object_record make_record(const khora_mat4* matrix, const khora_deformation* deformation) {
    const khora_vec4* c = matrix->columns;
    return (object_record){
        .rows = {{c[0].x, c[1].x, c[2].x, c[3].x}, {c[0].y, c[1].y, c[2].y, c[3].y}, {c[0].z, c[1].z, c[2].z, c[3].z}},
        .joints = deformation ? deformation->joints : 0,
        .weights = deformation ? deformation->weights : 0,
    };
}

// Returns where shadows may have changed.
static khora_box place_entity(khora_drawing* drawing, placement place, placed_range* range) {
    object_table* objects = &drawing->objects;
    entity_entry* entry = &objects->entities[place.entity];
    khora_box changed = khora_box_empty();
    if (entry->object_count == 0) {
        return changed;
    }
    const khora_deformation* deformation = khora_deformation_get(drawing->world, entry->entity);
    const khora_mat4* matrix = khora_drawn_matrix(drawing->world, entry->entity, deformation);
    if (khora_shape_flags(matrix, deformation) != (entry->flags & ~KIND_NO_SHADOW)) {
        entry->stale = true;
        range->reshaped = true;
    }
    object_record record = make_record(matrix, deformation);
    record.slot = entry->first_object;
    for (uint32_t i = 0; i < entry->object_count; i++) {
        object_link link = objects->links[record.slot];
        bool bent = deformation && (deformation->skinned || deformation->morphed);
        khora_box local =
            bent ? deformation->bounds : kind_primitive(drawing, &drawing->kinds.items[link.kind])->bounds;
        changed = khora_box_union(changed, object_bounds(objects, record.slot));
        set_object_bounds(objects, record.slot, khora_box_transform(local, *matrix));
        khora_box placed = object_bounds(objects, record.slot);
        changed = khora_box_union(changed, placed);
        range->bounds = khora_box_union(range->bounds, placed);
        objects->records[place.first_record + i] = record;
        record.slot = link.next;
    }
    return entry->flags & KIND_NO_SHADOW ? khora_box_empty() : changed;
}

static void place_range(void* state, size_t begin, size_t end) {
    const placing* work = state;
    placed_range range = {khora_box_empty(), khora_box_empty(), false};
    for (size_t i = begin; i < end; i++) {
        khora_box changed = place_entity(work->drawing, work->drawing->objects.queue[i], &range);
        range.changed = khora_box_union(range.changed, changed);
        if (work->changes) {
            work->changes[i] = changed;
        }
    }
    work->ranges[begin / PLACE_GRAIN] = range;
}

static khora_result prepare_queue(khora_drawing* drawing, size_t* record_count, khora_error* error) {
    object_table* objects = &drawing->objects;
    *record_count = 0;
    for (size_t i = 0; i < objects->queue_count; i++) {
        entity_entry* entry = &objects->entities[objects->queue[i].entity];
        if (entry->stale && khora_remake_objects(drawing, entry, error) != KHORA_OK) {
            return KHORA_ERROR_OUT_OF_MEMORY;
        }
        objects->queue[i].first_record = (uint32_t)*record_count + 1;
        *record_count += entry->object_count;
    }
    bool enough = KHORA_RESERVE(&drawing->allocator, objects->records, objects->record_capacity, *record_count + 1);
    return enough ? KHORA_OK : drawing_out_of_memory(error);
}

// Says whether it has to be done again.
static bool place_queue(placing* work, khora_pool* pool) {
    khora_drawing* drawing = work->drawing;
    object_table* objects = &drawing->objects;
    khora_parallel_for(pool, objects->queue_count, PLACE_GRAIN, place_range, work);
    bool reshaped = false;
    for (size_t i = 0; i * PLACE_GRAIN < objects->queue_count; i++) {
        const placed_range* range = &work->ranges[i];
        reshaped |= range->reshaped;
        drawing->scene.bounds = khora_box_union(drawing->scene.bounds, range->bounds);
        objects->remeasured = khora_box_union(objects->remeasured, range->bounds);
        if (!work->changes) {
            khora_note_change(drawing, range->changed);
        }
    }
    for (size_t i = 0; i < objects->queue_count && work->changes; i++) {
        khora_note_change(drawing, work->changes[i]);
    }
    objects->moved_while_measuring = true;
    return reshaped;
}

static khora_result grow_buffer(khora_drawing* drawing, khora_gpu_commands* commands, khora_error* error) {
    object_table* objects = &drawing->objects;
    uint64_t held = wgpuBufferGetSize(objects->buffer);
    WGPUBuffer smaller = objects->buffer;
    wgpuBufferAddRef(smaller);
    khora_result result =
        khora_gpu_reserve_buffer(drawing->gpu, &objects->buffer, WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc,
                                 objects->slot_count * sizeof(object_record), error);
    if (objects->buffer != smaller) {
        wgpuCommandEncoderCopyBufferToBuffer(khora_gpu_encoder(commands), smaller, 0, objects->buffer, 0, held);
    }
    wgpuBufferRelease(smaller);
    return result;
}

// The records go up in one piece, and a compute shader moves each to its slot. The first holds only their number.
static khora_result send_records(khora_drawing* drawing, size_t count, const khora_engine_context* context) {
    object_table* objects = &drawing->objects;
    objects->records[0].slot = (uint32_t)count;
    size_t size = count * sizeof(object_record);
    khora_result result = khora_gpu_reserve_buffer(drawing->gpu, &objects->updates, WGPUBufferUsage_Storage,
                                                   size + sizeof(object_record), context->error);
    khora_gpu_commands* commands =
        result == KHORA_OK ? khora_gpu_begin(drawing->gpu, (khora_agent_id){}, KHORA_GPU_UPLOAD, context->error)
                           : nullptr;
    if (!commands) {
        return result == KHORA_OK ? KHORA_ERROR_DEVICE : result;
    }
    result = grow_buffer(drawing, commands, context->error);
    if (result != KHORA_OK) {
        khora_gpu_end(commands, nullptr);
        return result;
    }
    khora_gpu_write(drawing->gpu, objects->updates, 0, objects->records, size + sizeof(object_record));
    khora_binding bindings[] = {{.buffer = objects->updates}, {.buffer = objects->buffer}};
    khora_gpu_bind(drawing->gpu, &objects->scatter_group, objects->scatter_layout, bindings, 2);
    WGPUComputePassEncoder pass = khora_gpu_compute_pass(commands, "objects");
    if (khora_use_compute_pipeline(pass, objects->scatter)) {
        const size_t row = 32768;
        size_t groups = (count + SCATTER_GROUP - 1) / SCATTER_GROUP;
        wgpuComputePassEncoderSetBindGroup(pass, 0, objects->scatter_group.handle, 0, nullptr);
        wgpuComputePassEncoderDispatchWorkgroups(pass, (uint32_t)(groups < row ? groups : row),
                                                 (uint32_t)((groups + row - 1) / row), 1);
    }
    return khora_gpu_end(commands, context->error);
}

static void measure_scene(khora_drawing* drawing) {
    object_table* objects = &drawing->objects;
    if (objects->next_to_measure == 0) {
        if (!objects->moved_while_measuring) {
            return;
        }
        objects->moved_while_measuring = false;
        objects->remeasured = khora_box_empty();
    }
    bool small = objects->slot_count <= MEASURED_AT_ONCE;
    size_t end = objects->next_to_measure + (small ? MEASURED_AT_ONCE : MEASURED_IN_A_FRAME);
    for (size_t slot = objects->next_to_measure; slot < end && slot < objects->slot_count; slot++) {
        objects->remeasured = khora_box_union(objects->remeasured, object_bounds(objects, slot));
    }
    objects->next_to_measure = end < objects->slot_count ? end : 0;
    if (objects->next_to_measure == 0) {
        drawing->scene.bounds = objects->remeasured;
    }
}

static khora_result place_and_send(khora_drawing* drawing, const khora_engine_context* context) {
    object_table* objects = &drawing->objects;
    khora_box changes[MAX_CHANGES];
    placing work = {
        .drawing = drawing,
        .ranges = khora_frame_allocate(context->frame, (objects->queue_count / PLACE_GRAIN + 1) * sizeof(placed_range)),
        .changes = objects->queue_count <= MAX_CHANGES ? changes : nullptr,
    };
    if (!work.ranges) {
        return drawing_out_of_memory(context->error);
    }
    size_t count = 0;
    khora_result result = KHORA_OK;
    do {
        result = prepare_queue(drawing, &count, context->error);
    } while (result == KHORA_OK && place_queue(&work, context->pool));
    return result == KHORA_OK && count > 0 ? send_records(drawing, count, context) : result;
}

khora_result khora_place_objects(khora_drawing* drawing, const khora_engine_context* context) {
    object_table* objects = &drawing->objects;
    khora_result result = objects->queue_count > 0 ? place_and_send(drawing, context) : KHORA_OK;
    if (result != KHORA_OK) {
        return result;
    }
    for (size_t i = 0; i < objects->queue_count; i++) {
        objects->queued[objects->queue[i].entity] = false;
    }
    objects->queue_count = 0;
    measure_scene(drawing);
    return KHORA_OK;
}
