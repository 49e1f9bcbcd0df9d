// The queue that gives each event to one frame and to one fixed step.
#include "platform/input_queue.h"

#include <string.h>

// Enough for any frame of real input, so that play allocates nothing.
enum { FIRST_CAPACITY = 512 };

bool khora_event_list_reserve(khora_event_list* list, const khora_allocator* allocator, size_t extra) {
    // Moving only when half has been taken keeps the cost of a long recording linear.
    size_t left = list->count - list->first;
    if (list->first > 0 && list->first >= left) {
        memmove(list->events, list->events + list->first, left * sizeof *list->events);
        list->first = 0;
        list->count = left;
    }
    return KHORA_RESERVE(allocator, list->events, list->capacity, list->count + extra);
}

static size_t count_due(const khora_event_list* list, uint64_t step) {
    size_t end = list->first;
    while (end < list->count && list->events[end].step <= step) {
        end++;
    }
    return end - list->first;
}

static const khora_event* take(khora_event_list* list, size_t count) {
    list->first += count;
    return list->events + list->first - count;
}

static const khora_event* append(khora_event_list* list, const khora_event* events, size_t count) {
    list->count += count;
    return memcpy(list->events + list->count - count, events, count * sizeof *events);
}

khora_input_queue* khora_input_queue_create(const khora_allocator* allocator, khora_error* error) {
    khora_input_queue* queue = khora_allocate(allocator, 1, sizeof *queue);
    if (queue != nullptr && allocator != nullptr) {
        queue->allocator = *allocator;
    }
    if (queue == nullptr || !khora_event_list_reserve(&queue->pending, allocator, FIRST_CAPACITY) ||
        !khora_event_list_reserve(&queue->delivered, allocator, FIRST_CAPACITY)) {
        khora_input_queue_destroy(queue);
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for the input queue");
        return nullptr;
    }
    return queue;
}

void khora_input_queue_destroy(khora_input_queue* queue) {
    if (queue != nullptr) {
        khora_allocator allocator = queue->allocator;
        khora_release(&allocator, queue->pending.events);
        khora_release(&allocator, queue->delivered.events);
        khora_release(&allocator, queue->recorded.events);
        khora_release(&allocator, queue);
    }
}

khora_result khora_input_push(khora_input_queue* queue, const khora_event* event, khora_error* error) {
    if (!khora_event_is_valid(event)) {
        return khora_fail(error, KHORA_ERROR_MISUSE,
                          "an input event has an unknown kind, button or gamepad, or a number that is not finite");
    }
    khora_event_list* pending = &queue->pending;
    if (!khora_event_list_reserve(pending, &queue->allocator, 1)) {
        return khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for an input event");
    }
    uint64_t step = event->step > queue->next_step ? event->step : queue->next_step;
    size_t place = pending->count++;
    for (; place > pending->first && pending->events[place - 1].step > step; place--) {
        pending->events[place] = pending->events[place - 1];
    }
    pending->events[place] = *event;
    pending->events[place].step = step;
    return KHORA_OK;
}

const khora_input* khora_input_begin_frame(khora_input_queue* queue, uint64_t next_step) {
    // The frame also sees what the next step will, so that a paused game, or one faster than its steps, still responds.
    size_t count = count_due(&queue->pending, next_step);
    bool records = queue->recording && count > 0;
    if (!khora_event_list_reserve(&queue->delivered, &queue->allocator, count) ||
        (records && !khora_event_list_reserve(&queue->recorded, &queue->allocator, count))) {
        return nullptr;
    }
    const khora_event* events = append(&queue->delivered, take(&queue->pending, count), count);
    if (records) {
        append(&queue->recorded, events, count);
    }
    queue->next_step = next_step;
    khora_input_advance(&queue->frame, events, count);
    return &queue->frame;
}

const khora_input* khora_input_begin_step(khora_input_queue* queue, uint64_t step) {
    size_t count = count_due(&queue->delivered, step);
    khora_input_advance(&queue->step, take(&queue->delivered, count), count);
    return &queue->step;
}

void khora_input_start_recording(khora_input_queue* queue) {
    queue->recording = true;
}

bool khora_input_is_playing(const khora_input_queue* queue) {
    return queue->next_step < queue->playing_before;
}
