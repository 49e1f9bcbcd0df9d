#include "frame/phases.h"

#include "base/bits.h"
#include "frame/scheduler.h"

#include <string.h>

static void insert(khora_phase_list* list, int position, khora_phase phase, const khora_name* name) {
    memmove(&list->order[position + 1], &list->order[position], (size_t)(list->count - position) * sizeof phase);
    list->order[position] = phase;
    list->names[khora_lowest_bit(phase)] = *name;
    list->all |= phase;
    list->count++;
}

void khora_phase_list_init(khora_phase_list* list) {
    static const struct {
        khora_phase phase;
        khora_name name;
    } built_in[] = {
        {KHORA_PHASE_FIXED_STEP, {"FixedStep"}}, {KHORA_PHASE_INIT, {"Init"}},     {KHORA_PHASE_OBSERVE, {"Observe"}},
        {KHORA_PHASE_TRANSFORM, {"Transform"}},  {KHORA_PHASE_MUTATE, {"Mutate"}}, {KHORA_PHASE_OUTPUT, {"Output"}},
        {KHORA_PHASE_FINALIZE, {"Finalize"}},
    };
    for (int i = 0; i < KHORA_COUNT(built_in); i++) {
        insert(list, i, built_in[i].phase, &built_in[i].name);
    }
}

int khora_phase_list_first(const khora_phase_list* list, khora_phase phases) {
    int position = 0;
    while (position < list->count && (list->order[position] & phases) == 0) {
        position++;
    }
    return position;
}

static khora_result check_new_phase(const khora_runtime* runtime, const char* name, khora_phase after,
                                    khora_error* error) {
    const khora_phase_list* list = &runtime->phases;
    if (khora_phase_name(runtime, after) == nullptr || after == KHORA_PHASE_FIXED_STEP) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "phase %s must follow one phase, other than the fixed step", name);
    }
    if (list->count == KHORA_MAX_PHASES) {
        return khora_fail(error, KHORA_ERROR_LIMIT, "no room for phase %s: there are at most %d", name,
                          KHORA_MAX_PHASES);
    }
    for (int i = 0; i < list->count; i++) {
        if (strcmp(list->names[i].text, name) == 0) {
            return khora_fail(error, KHORA_ERROR_MISUSE, "there is already a phase named %s", name);
        }
    }
    return KHORA_OK;
}

khora_phase khora_add_phase(khora_runtime* runtime, const char* name, khora_phase after, khora_error* error) {
    khora_name checked;
    if (khora_require_no_frame(runtime, __func__, error) != KHORA_OK ||
        khora_name_set(&checked, name, "a phase", error) != KHORA_OK ||
        check_new_phase(runtime, name, after, error) != KHORA_OK) {
        return 0;
    }
    khora_phase_list* list = &runtime->phases;
    khora_phase phase = list->all + 1; // The bits are taken in order.
    insert(list, khora_phase_list_first(list, after) + 1, phase, &checked);
    runtime->schedule.is_current = false;
    return phase;
}

const char* khora_phase_name(const khora_runtime* runtime, khora_phase phase) {
    bool exists = khora_is_power_of_two(phase) && (runtime->phases.all & phase) != 0;
    return exists ? runtime->phases.names[khora_lowest_bit(phase)].text : nullptr;
}
