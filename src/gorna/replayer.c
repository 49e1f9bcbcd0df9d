// An arbiter fed from records.
#include "gorna/arbiter.h"

#include <string.h>

struct khora_replayer {
    khora_arbiter arbiter;
};

khora_replayer* khora_replayer_create(khora_observer observer, const khora_allocator* allocator, khora_error* error) {
    khora_replayer* replayer = khora_allocate(allocator, 1, sizeof *replayer);
    if (replayer == nullptr) {
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for a replayer");
        return nullptr;
    }
    khora_arbiter_init(&replayer->arbiter, allocator);
    replayer->arbiter.observers[0] = observer;
    replayer->arbiter.observer_count = observer.receive != nullptr;
    return replayer;
}

void khora_replayer_destroy(khora_replayer* replayer) {
    if (replayer != nullptr) {
        khora_allocator allocator = replayer->arbiter.allocator;
        khora_arbiter_destroy(&replayer->arbiter);
        khora_release(&allocator, replayer);
    }
}

khora_result khora_replayer_feed(khora_replayer* replayer, const khora_record* record, khora_error* error) {
    if (record->type != KHORA_RECORD_INPUT) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "a replayer takes only input records");
    }
    const khora_input_record* input = &record->as.input;
    khora_input_kind kind = khora_input_named(input->kind);
    khora_result result = KHORA_ERROR_FORMAT;
    if (kind != KHORA_INPUT_KINDS && memchr(input->text, '\0', sizeof input->text) != nullptr) {
        replayer->arbiter.frame = record->frame;
        result = khora_arbiter_apply(&replayer->arbiter, kind, input->text, input->values, input->value_count);
    }
    if (result != KHORA_OK) {
        return khora_fail(error, result, "the input \"%.15s\" %s", input->kind,
                          result == KHORA_ERROR_FORMAT ? "does not fit those before it" : "needs more memory");
    }
    return KHORA_OK;
}
