// What the queue and its files share.
#pragma once

#include <khora/input.h>

// Events from `first` to `count` are still to be taken.
typedef struct khora_event_list {
    khora_event* events;
    size_t first;
    size_t count;
    size_t capacity;
} khora_event_list;

struct khora_input_queue {
    khora_allocator allocator;
    khora_event_list pending;   // In order of step; no frame has seen them.
    khora_event_list delivered; // A frame has seen them, and their step has not.
    khora_event_list recorded;
    uint64_t next_step;      // Of the current frame: the earliest that a new event can have.
    uint64_t playing_before; // One more than the last step of what is being played back.
    bool recording;
    khora_input frame;
    khora_input step;
};

bool khora_event_is_valid(const khora_event* event);

// Makes room for `extra` more events, and may move those that are there.
bool khora_event_list_reserve(khora_event_list* list, const khora_allocator* allocator, size_t extra);

// Starts a frame or step: forgets what belonged to the one before, and applies the events.
void khora_input_advance(khora_input* input, const khora_event* events, size_t count);
