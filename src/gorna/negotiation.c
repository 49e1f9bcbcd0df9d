// Asks an agent for its strategies and status, and tells the arbiter what has changed.
#include "gorna/live.h"

#include <stdio.h>
#include <string.h>

// Estimates may follow the workload, and need not be logged at every tremor.
constexpr float ESTIMATE_GRAIN = 0.1f;

void khora_link_prepare(const khora_controller* controller, khora_link* link) {
    const khora_member* member = link->member;
    khora_agent_publish(link->record, link->published);
    link->request = (khora_request){
        .target_ms = controller->arbiter.conditions.budget_ms,
        .weight = member != nullptr ? member->weight : link->record->hooks.info.weight,
        .min_quality = member != nullptr ? member->min_quality : 0,
        .max_quality = member != nullptr ? member->max_quality : 1,
        .memory_limit = controller->settings.memory_limit,
        .gpu_memory_limit = controller->settings.gpu_memory_limit,
    };
}

// Leaves the answer in `response`, which must come from an earlier call or be zeroed.
void khora_link_negotiate(khora_link* link, khora_response* response) {
    memset(response->options, 0, sizeof *response->options * response->option_count);
    response->option_count = 0;
    if (link->negotiate != nullptr) {
        link->negotiate(link->published, &link->request, response);
    }
    link->answer_count = (int)khora_within((float)response->option_count, 0, KHORA_MAX_STRATEGIES);
    response->option_count = link->answer_count;
    for (int s = 0; s < link->answer_count && s < link->answer_capacity; s++) {
        link->answer[s] = response->options[s];
    }
    link->reported = (khora_status){.health = 1};
    if (link->report_status != nullptr) {
        link->report_status(link->published, &link->reported);
    }
    link->reported.message[sizeof link->reported.message - 1] = '\0';
    link->reported.health = khora_within(link->reported.health, 0, 1);
}

// Small changes of health would flood the log, so they count only where they change something.
static bool is_news(const khora_status* status, const khora_member* member) {
    return status->stalled != member->stalled || fabsf(status->health - member->health) > 0.1f ||
           (status->health == 1 && member->health != 1) ||
           (status->health < KHORA_FAILING_HEALTH) != (member->health < KHORA_FAILING_HEALTH);
}

static bool is_near(float a, float b) {
    return fabsf(khora_change(a, b)) <= ESTIMATE_GRAIN;
}

static khora_strategy_option cleaned(const khora_strategy_option* given, int strategy) {
    khora_strategy_option option = *given;
    option.name[KHORA_NAME_SIZE - 1] = '\0';
    if (option.name[0] == '\0') {
        snprintf(option.name, sizeof option.name, "%d", strategy);
    }
    option.quality = khora_within(option.quality, 0, 1);
    option.estimated_ms = khora_within(option.estimated_ms, 0, 1e6f);
    // An agent that ranks nothing is taken to cost in proportion to its quote, or else to its quality.
    float fallback = option.estimated_ms > 0 ? option.estimated_ms : option.quality;
    option.estimate = option.estimate > 0 ? khora_least(option.estimate, 1e6f) : fallback;
    option.memory = (uint64_t)khora_as_input((float)option.memory);
    option.gpu_memory = (uint64_t)khora_as_input((float)option.gpu_memory);
    return option;
}

void khora_link_send_options(khora_controller* controller, khora_link* link, const khora_strategy_option* options,
                             int count) {
    const khora_member* member = link->member;
    bool changed = !member->offered;
    for (int s = 0; s < member->menu.count; s++) {
        const khora_strategy_option* known = khora_option_of(member, s);
        khora_strategy_option option = cleaned(s < count ? &options[s] : known, s);
        option.unavailable |= s >= count;
        if (strcmp(option.name, known->name) != 0 || option.quality != known->quality ||
            option.unavailable != known->unavailable || option.memory != known->memory ||
            option.gpu_memory != known->gpu_memory ||
            (member->pricing != nullptr && !is_near(option.estimate, known->estimate))) {
            KHORA_APPLY(controller, KHORA_INPUT_OPTION, option.name, (float)member->index, (float)s, option.quality,
                        option.estimate, option.estimated_ms, (float)option.memory, (float)option.gpu_memory,
                        option.unavailable);
            changed = true;
        }
    }
    if (changed) {
        KHORA_APPLY(controller, KHORA_INPUT_OFFERED, "", (float)member->index);
    }
}

void khora_link_collect(khora_controller* controller, khora_link* link) {
    const khora_member* member = link->member;
    const khora_allocator* allocator = &controller->desc->allocator;
    int count = link->answer_count;
    if (count > link->answer_capacity) {
        khora_strategy_option* answer = khora_allocate(allocator, count, sizeof *answer);
        if (answer != nullptr) {
            khora_release(allocator, link->answer);
            link->answer = answer;
            link->answer_capacity = count;
        }
    } else if (count <= member->menu.count ||
               KHORA_APPLY(controller, KHORA_INPUT_MENU, "", (float)member->index, (float)count) == KHORA_OK) {
        khora_link_send_options(controller, link, link->answer, count);
    }
    link->status = link->reported;
    if (is_news(&link->status, member)) {
        char message[KHORA_NAME_SIZE];
        snprintf(message, sizeof message, "%.*s", KHORA_NAME_SIZE - 1, link->status.message);
        KHORA_APPLY(controller, KHORA_INPUT_STATUS, message, (float)member->index, link->status.health,
                    link->status.stalled);
    }
}
