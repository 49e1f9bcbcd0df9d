// Recordings of input as files: a signature with the version, a count, then the events, all in little-endian words.
// Numbers keep their exact bits, which text under the host's locale would not promise.
#include "assets/files.h"
#include "assets/replacement.h"
#include "platform/input_queue.h"

#include <SDL3/SDL.h>

#include <stdio.h>
#include <string.h>

static const char signature[12] = "khora-input";
enum { VERSION = 1, HEADER_WORDS = 3, EVENT_WORDS = 9, WORD = 4 };

typedef union word {
    uint32_t bits;
    float number;
} word;

static void swap_words(word* words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        words[i].bits = SDL_Swap32LE(words[i].bits);
    }
}

static uint64_t join(const word* halves) {
    return halves[0].bits | (uint64_t)halves[1].bits << 32;
}

static void split(word* halves, uint64_t value) {
    halves[0].bits = (uint32_t)value;
    halves[1].bits = (uint32_t)(value >> 32);
}

static void encode(word* words, const khora_event* event) {
    split(words, event->step);
    words[2].bits = event->kind;
    words[3].bits = event->button;
    words[4].bits = event->number;
    words[5].number = event->value.x;
    words[6].number = event->value.y;
    words[7].number = event->motion.x;
    words[8].number = event->motion.y;
}

static khora_event decode(const word* words) {
    return (khora_event){.step = join(words),
                         .kind = (khora_event_kind)words[2].bits,
                         .button = (khora_button)words[3].bits,
                         .number = words[4].bits,
                         .value = {words[5].number, words[6].number},
                         .motion = {words[7].number, words[8].number}};
}

static khora_result write_words(FILE* stream, word* words, size_t count, khora_error* error) {
    swap_words(words, count);
    return fwrite(words, WORD, count, stream) == count ? KHORA_OK : khora_fail_with_errno(error);
}

static khora_result write_events(const void* state, FILE* stream, khora_error* error) {
    const khora_event_list* list = state;
    if (fwrite(signature, sizeof signature, 1, stream) != 1) {
        return khora_fail_with_errno(error);
    }
    word words[EVENT_WORDS] = {{.bits = VERSION}};
    split(&words[1], list->count);
    khora_result result = write_words(stream, words, HEADER_WORDS, error);
    for (size_t i = 0; i < list->count && result == KHORA_OK; i++) {
        encode(words, &list->events[i]);
        result = write_words(stream, words, EVENT_WORDS, error);
    }
    return result;
}

khora_result khora_input_save(const khora_input_queue* queue, const char* path, khora_error* error) {
    if (!queue->recording) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "%s: nothing to save; call khora_input_start_recording first",
                          path);
    }
    return khora_write_whole_file(path, write_events, &queue->recorded, error);
}

static bool read_words(SDL_IOStream* file, word* words, size_t count) {
    bool whole = SDL_ReadIO(file, words, count * WORD) == count * WORD;
    swap_words(words, count);
    return whole;
}

// Reads one event at a time, so that memory follows what the file holds and not what it claims.
static khora_result read_events(SDL_IOStream* file, khora_event_list* list, const khora_allocator* allocator,
                                khora_error* error) {
    char start[sizeof signature] = "";
    word words[EVENT_WORDS] = {};
    if (SDL_ReadIO(file, start, sizeof start) != sizeof start || memcmp(start, signature, sizeof start) != 0 ||
        !read_words(file, words, HEADER_WORDS)) {
        return khora_fail(error, KHORA_ERROR_FORMAT, "not a recording of input");
    }
    if (words[0].bits != VERSION) {
        return khora_fail(error, KHORA_ERROR_UNSUPPORTED, "its version is %u, not %d", words[0].bits, VERSION);
    }
    uint64_t last_step = 0;
    for (uint64_t count = join(&words[1]); list->count < count;) {
        if (!read_words(file, words, EVENT_WORDS)) {
            return khora_fail(error, KHORA_ERROR_FORMAT, "it ends after %zu of its events", list->count);
        }
        khora_event event = decode(words);
        if (!khora_event_is_valid(&event) || event.step < last_step) {
            return khora_fail(error, KHORA_ERROR_FORMAT, "event %zu is damaged", list->count + 1);
        }
        if (!khora_event_list_reserve(list, allocator, 1)) {
            return khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory");
        }
        list->events[list->count++] = event;
        last_step = event.step;
    }
    return KHORA_OK;
}

khora_result khora_input_play(khora_input_queue* queue, const char* path, khora_error* error) {
    SDL_IOStream* file = SDL_IOFromFile(path, "rb");
    if (file == nullptr) {
        return khora_fail(error, KHORA_ERROR_IO, "%s", SDL_GetError());
    }
    khora_error cause = {};
    khora_event_list list = {};
    khora_result result = read_events(file, &list, &queue->allocator, &cause);
    SDL_CloseIO(file);
    if (result == KHORA_OK && !khora_event_list_reserve(&queue->pending, &queue->allocator, list.count)) {
        result = khora_fail(&cause, KHORA_ERROR_OUT_OF_MEMORY, "out of memory");
    }
    // These pushes cannot fail: the events are valid and there is room.
    for (size_t i = 0; result == KHORA_OK && i < list.count; i++) {
        khora_input_push(queue, &list.events[i], nullptr);
        queue->playing_before = list.events[i].step + 1;
    }
    khora_release(&queue->allocator, list.events);
    return result == KHORA_OK ? KHORA_OK : khora_fail(error, result, "%s: %s", path, cause.message);
}
