// What a host may tell GORNA.
#include "gorna/live.h"

#include <stdio.h>
#include <string.h>

khora_gorna_desc khora_gorna_settings(const khora_runtime* runtime) {
    return khora_runtime_controller(runtime)->settings;
}

khora_result khora_configure_gorna(khora_runtime* runtime, const khora_gorna_desc* desc, khora_error* error) {
    khora_controller* controller = khora_runtime_controller(runtime);
    return khora_send_settings(controller, desc != nullptr ? desc : &(khora_gorna_desc){}, controller->target_fps,
                               error);
}

khora_result khora_set_target_fps(khora_runtime* runtime, double fps, khora_error* error) {
    khora_controller* controller = khora_runtime_controller(runtime);
    return khora_send_settings(controller, &controller->settings, fps, error);
}

typedef struct name_list {
    char text[768];
} name_list;

static void list_name(name_list* list, const char* name) {
    size_t length = strlen(list->text);
    snprintf(list->text + length, sizeof list->text - length, "%s%s", length > 0 ? ", " : "", name);
}

static khora_member* find_member(const khora_controller* controller, const char* name, khora_error* error) {
    const khora_arbiter* arbiter = &controller->arbiter;
    name_list known = {};
    for (int i = 0; i < arbiter->member_count && name != nullptr; i++) {
        if (strcmp(arbiter->members[i]->name, name) == 0) {
            return arbiter->members[i];
        }
    }
    for (int i = 0; i < arbiter->member_count; i++) {
        list_name(&known, arbiter->members[i]->name);
    }
    khora_fail(error, KHORA_ERROR_MISUSE, "no agent with strategies is named \"%.100s\"; there are: %s",
               name != nullptr ? name : "", arbiter->member_count > 0 ? known.text : "none");
    return nullptr;
}

khora_result khora_pin(khora_runtime* runtime, const char* agent, const char* strategy, khora_error* error) {
    khora_controller* controller = khora_runtime_controller(runtime);
    const khora_member* member = find_member(controller, agent, error);
    if (member == nullptr) {
        return KHORA_ERROR_MISUSE;
    }
    if (strategy != nullptr && khora_member_pinned(member, strategy) == 0) {
        name_list known = {};
        for (int s = 0; s < member->menu.count; s++) {
            list_name(&known, khora_option_of(member, s)->name);
        }
        return khora_fail(error, KHORA_ERROR_MISUSE, "agent %s has no strategy \"%.100s\"; it has: %s", agent, strategy,
                          known.text);
    }
    KHORA_APPLY(controller, KHORA_INPUT_PIN, strategy != nullptr ? strategy : "", (float)member->index);
    khora_apply_budgets(controller);
    return KHORA_OK;
}

khora_result khora_bound(khora_runtime* runtime, const char* agent, float min_quality, float max_quality,
                         khora_error* error) {
    khora_controller* controller = khora_runtime_controller(runtime);
    const khora_member* member = find_member(controller, agent, error);
    if (member == nullptr) {
        return KHORA_ERROR_MISUSE;
    }
    if (khora_member_bounded(member, min_quality, max_quality) == 0) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "agent %s has no strategy with a quality from %g to %g", agent,
                          min_quality, max_quality);
    }
    KHORA_APPLY(controller, KHORA_INPUT_BOUND, "", (float)member->index, khora_within(min_quality, 0, 1),
                khora_within(max_quality, 0, 1));
    khora_apply_budgets(controller);
    return KHORA_OK;
}

static khora_result send_factor(khora_runtime* runtime, khora_input_kind kind, const char* agent, float factor,
                                khora_error* error) {
    khora_controller* controller = khora_runtime_controller(runtime);
    const khora_member* member = find_member(controller, agent, error);
    if (member == nullptr) {
        return KHORA_ERROR_MISUSE;
    }
    if (!(factor > 0) || isinf(factor)) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "the %s of agent %s must be a positive number, not %g",
                          kind == KHORA_INPUT_WEIGHT ? "weight" : "growth", agent, factor);
    }
    return KHORA_APPLY(controller, kind, "", (float)member->index, khora_within(factor, 1e-9f, 1e9f));
}

khora_result khora_set_weight(khora_runtime* runtime, const char* agent, float weight, khora_error* error) {
    return send_factor(runtime, KHORA_INPUT_WEIGHT, agent, weight, error);
}

khora_result khora_announce_spawn(khora_runtime* runtime, const char* agent, float factor, khora_error* error) {
    return send_factor(runtime, KHORA_INPUT_SPAWN, agent, factor, error);
}

void khora_announce_cut(khora_runtime* runtime) {
    khora_arbiter_apply(&khora_runtime_controller(runtime)->arbiter, KHORA_INPUT_CUT, "", nullptr, 0);
}

void khora_feed_sensors(khora_runtime* runtime, const khora_sensors* sensors) {
    khora_controller* controller = khora_runtime_controller(runtime);
    controller->fed_sensors = sensors != nullptr ? *sensors : (khora_sensors){};
    khora_send_sensors(controller);
    khora_apply_budgets(controller);
}

khora_sensors khora_fed_sensors(const khora_runtime* runtime) {
    return khora_runtime_controller(runtime)->fed_sensors;
}

// The agents' times are in their links.
static void send_gpu_times(khora_controller* controller, uint64_t frame, float total_ms, bool by_agent) {
    khora_arbiter* arbiter = &controller->arbiter;
    for (uint64_t number = arbiter->closed; number < arbiter->measured; number++) {
        if (arbiter->frames[number % KHORA_HISTORY].number != frame) {
            continue;
        }
        float* value = controller->values;
        *value++ = (float)(arbiter->measured - 1 - number);
        *value++ = khora_as_input(total_ms);
        for (int i = 0; i < arbiter->priced_count && by_agent; i++) {
            const khora_link* link = arbiter->priced[i]->owner;
            *value++ = khora_as_input(link->gpu_ms);
        }
        khora_arbiter_apply(arbiter, KHORA_INPUT_GPU, "", controller->values, (int)(value - controller->values));
        return;
    }
}

void khora_send_early_gpu_times(khora_controller* controller) {
    if (controller->has_early) {
        controller->has_early = false;
        send_gpu_times(controller, controller->early_frame, controller->early_total, controller->early_by_agent);
    }
}

void khora_report_gpu_times(khora_runtime* runtime, uint64_t frame, float total_ms, const khora_gpu_time* times,
                            int count) {
    khora_controller* controller = khora_runtime_controller(runtime);
    khora_arbiter* arbiter = &controller->arbiter;
    // A host that reports times has a GPU, whatever it said.
    if (controller->settings.gpu == KHORA_GPU_NONE && total_ms > 0) {
        khora_gorna_desc settings = controller->settings;
        settings.gpu = KHORA_GPU_HARDWARE;
        khora_configure_gorna(runtime, &settings, nullptr);
    }
    count = times != nullptr ? count : 0;
    for (int i = 0; i < arbiter->priced_count; i++) {
        khora_link* link = arbiter->priced[i]->owner;
        khora_agent_id id = link->record->id;
        link->gpu_ms = 0;
        for (int t = 0; t < count; t++) {
            link->gpu_ms +=
                times[t].agent.index == id.index && times[t].agent.generation == id.generation ? times[t].ms : 0;
        }
    }
    if (arbiter->opened > arbiter->measured && frame == arbiter->frame) {
        controller->has_early = true;
        controller->early_frame = frame;
        controller->early_total = total_ms;
        controller->early_by_agent = count > 0;
    } else {
        send_gpu_times(controller, frame, total_ms, count > 0);
    }
}

khora_result khora_add_observer(khora_runtime* runtime, khora_observer observer, khora_error* error) {
    khora_controller* controller = khora_runtime_controller(runtime);
    khora_arbiter* arbiter = &controller->arbiter;
    if (observer.receive == nullptr) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "an observer needs a receive function");
    }
    if (arbiter->observer_count == KHORA_MAX_OBSERVERS) {
        return khora_fail(error, KHORA_ERROR_LIMIT, "a runtime has at most %d observers", KHORA_MAX_OBSERVERS);
    }
    bool from_the_start = arbiter->member_capacity == 0 && arbiter->opened == 0;
    arbiter->receives_inputs[arbiter->observer_count] = from_the_start;
    arbiter->observers[arbiter->observer_count++] = observer;
    if (from_the_start) {
        khora_send_settings(controller, &controller->settings, controller->target_fps, nullptr);
        controller->sent_sensors[0] = -1;
        khora_send_sensors(controller);
        if (arbiter->policy.cut_announced) {
            khora_announce_cut(runtime);
        }
    }
    return KHORA_OK;
}

void khora_remove_observer(khora_runtime* runtime, khora_observer observer) {
    khora_arbiter* arbiter = &khora_runtime_controller(runtime)->arbiter;
    int kept = 0;
    for (int i = 0; i < arbiter->observer_count; i++) {
        if (arbiter->observers[i].receive != observer.receive || arbiter->observers[i].state != observer.state) {
            arbiter->receives_inputs[kept] = arbiter->receives_inputs[i];
            arbiter->observers[kept++] = arbiter->observers[i];
        }
    }
    arbiter->observer_count = kept;
}
