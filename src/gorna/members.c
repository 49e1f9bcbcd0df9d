// The arbiter's agents: their storage, and which strategies each may use.
#include "gorna/arbiter.h"

#include <stdio.h>
#include <string.h>

// The arrays with an element for each strategy are one allocation, which starts with the offers.
typedef struct carving {
    char* block;
    size_t size;
    int old_count;
    int count;
} carving;

static void carve(carving* from, void* array, size_t item_size) {
    if (from->block != nullptr) {
        void* old;
        void* fresh = from->block + from->size;
        memcpy(&old, array, sizeof old);
        if (old != nullptr) {
            memcpy(fresh, old, item_size * from->old_count);
        }
        memcpy(array, &fresh, sizeof fresh);
    }
    from->size += (item_size * from->count + 15) / 16 * 16;
}

static void carve_all(carving* from, khora_member* member) {
    carve(from, &member->menu.offers, sizeof(khora_offer));
    khora_pricing* pricing = member->pricing;
    if (pricing == nullptr) {
        return;
    }
    carve(from, &pricing->strategies, sizeof(khora_strategy_state));
    carve(from, &pricing->items, sizeof(khora_item));
    for (int resource = 0; resource < KHORA_RESOURCES; resource++) {
        carve(from, &pricing->accounts[resource].list.prices, sizeof(khora_price));
    }
    for (int resource = 0; resource < KHORA_RESOURCES; resource++) {
        carve(from, &pricing->models[resource].list.prices, sizeof(khora_price));
        carve(from, &pricing->models[resource].evidence, sizeof(khora_evidence));
    }
}

static khora_pricing* create_pricing(khora_arbiter* arbiter, const khora_member* member) {
    const khora_allocator* allocator = &arbiter->allocator;
    int count = arbiter->priced_count + 1;
    if (!KHORA_RESERVE(allocator, arbiter->priced, arbiter->priced_capacity, count) ||
        !KHORA_RESERVE(allocator, arbiter->knapsack.groups, arbiter->group_capacity, count)) {
        return nullptr;
    }
    khora_pricing* pricing = khora_allocate(allocator, 1, sizeof *pricing);
    for (int resource = 0; resource < KHORA_RESOURCES && pricing != nullptr; resource++) {
        khora_account* account = &pricing->accounts[resource];
        account->load.value = account->usual_load = account->explained_load = 1;
        account->strategy = -1;
        account->noise = khora_squared(0.05f);
        pricing->switched = true;
        pricing->previous = -1;
        pricing->worked_at = -1e9;
        pricing->models[resource].counter_count = member->counter_count;
        pricing->models[resource].takes_quotes = resource == KHORA_CPU;
        pricing->models[resource].noise = account->noise;
    }
    return pricing;
}

khora_result khora_member_resize(khora_arbiter* arbiter, khora_member* member, int count) {
    khora_pricing* created = nullptr;
    if (member->pricing == nullptr && (count > 1 || (count == 1 && member->counter_count > 0))) {
        created = member->pricing = create_pricing(arbiter, member);
        if (created == nullptr) {
            return KHORA_ERROR_OUT_OF_MEMORY;
        }
    }
    carving from = {.old_count = member->menu.count, .count = count};
    carve_all(&from, member);
    from.block = khora_allocate(&arbiter->allocator, from.size + 1, 1);
    if (from.block == nullptr) {
        khora_release(&arbiter->allocator, created);
        member->pricing = created != nullptr ? nullptr : member->pricing;
        return KHORA_ERROR_OUT_OF_MEMORY;
    }
    void* old_block = member->menu.offers;
    from.size = 0;
    carve_all(&from, member);
    khora_release(&arbiter->allocator, old_block);
    member->menu.count = count;
    member->allowed |= count > 0 ? (uint64_t)1 << member->strategy : 0;
    khora_menu_index(&member->menu);
    if (member->pricing != nullptr) {
        // The list has no price for the new strategies yet.
        member->pricing->accounts[KHORA_CPU].list.known = false;
    }
    if (created != nullptr) {
        arbiter->priced[arbiter->priced_count++] = member;
        member->first_trusted = arbiter->opened;
    }
    return KHORA_OK;
}

khora_result khora_member_add(khora_arbiter* arbiter, const char* name, const float* values) {
    const khora_allocator* allocator = &arbiter->allocator;
    int count = arbiter->member_count + 1;
    if (!KHORA_RESERVE(allocator, arbiter->members, arbiter->member_capacity, count) ||
        !KHORA_RESERVE(allocator, arbiter->frame_agents, arbiter->frame_agent_capacity, count)) {
        return KHORA_ERROR_OUT_OF_MEMORY;
    }
    khora_member* member = khora_allocate(allocator, 1, sizeof *member);
    if (member == nullptr) {
        return KHORA_ERROR_OUT_OF_MEMORY;
    }
    *member = (khora_member){
        .weight = values[0],
        .counter_count = (int)values[1],
        .steps = values[3] != 0,
        .other_phases = (int)values[4],
        .max_quality = 1,
        .health = 1,
        .index = arbiter->member_count,
        .first_frame = arbiter->opened,
    };
    snprintf(member->name, sizeof member->name, "%s", name);
    if (khora_member_resize(arbiter, member, (int)values[2]) != KHORA_OK) {
        khora_release(allocator, member);
        return KHORA_ERROR_OUT_OF_MEMORY;
    }
    arbiter->members[arbiter->member_count++] = member;
    return KHORA_OK;
}

void khora_member_remove(khora_arbiter* arbiter, khora_member* member) {
    arbiter->member_count--;
    for (int i = member->index; i < arbiter->member_count; i++) {
        arbiter->members[i] = arbiter->members[i + 1];
        arbiter->members[i]->index = i;
    }
    if (member->pricing != nullptr) {
        int kept = 0;
        for (int i = 0; i < arbiter->priced_count; i++) {
            if (arbiter->priced[i] != member) {
                arbiter->priced[kept++] = arbiter->priced[i];
            }
        }
        arbiter->priced_count = kept;
    }
    if (arbiter->policy.tried == member) {
        arbiter->policy.tried = nullptr;
    }
    khora_release(&arbiter->allocator, member->menu.offers);
    khora_release(&arbiter->allocator, member->pricing);
    khora_release(&arbiter->allocator, member);
}

uint64_t khora_member_pinned(const khora_member* member, const char* pin) {
    size_t length = strlen(pin);
    uint64_t strategies = 0;
    for (int s = 0; s < member->menu.count && length > 0; s++) {
        const char* name = khora_option_of(member, s)->name;
        strategies |= (uint64_t)(strncmp(name, pin, length) == 0 && (name[length] == '\0' || name[length] == '@')) << s;
    }
    return strategies;
}

uint64_t khora_member_bounded(const khora_member* member, float min_quality, float max_quality) {
    uint64_t strategies = 0;
    for (int s = 0; s < member->menu.count; s++) {
        float quality = khora_option_of(member, s)->quality;
        strategies |= (uint64_t)(quality >= min_quality && quality <= max_quality) << s;
    }
    return strategies;
}

// Of equals, the one with the lowest estimate.
static int lowest_of(const khora_member* member, uint64_t strategies) {
    const khora_strategy_option* lowest = nullptr;
    int found = 0;
    for (int s = 0; s < member->menu.count; s++) {
        const khora_strategy_option* option = khora_option_of(member, s);
        if (khora_allows(strategies, s) &&
            (lowest == nullptr || option->quality < lowest->quality ||
             (option->quality == lowest->quality && option->estimate < lowest->estimate))) {
            lowest = option;
            found = s;
        }
    }
    return found;
}

int khora_member_lowest(const khora_member* member) {
    return lowest_of(member, member->allowed);
}

// Of equals, the first lane, since nothing may be known of their costs yet; and within it, the last level.
static int nearest_allowed(const khora_member* member, float quality) {
    float least = 2;
    int found = 0;
    for (int s = 0; s < member->menu.count; s++) {
        float apart = fabsf(khora_option_of(member, s)->quality - quality);
        bool same_lane = member->menu.offers[s].lane == member->menu.offers[found].lane;
        if (khora_allows(member->allowed, s) && (apart < least || (apart == least && same_lane))) {
            least = apart;
            found = s;
        }
    }
    return found;
}

void khora_member_switch(khora_arbiter* arbiter, khora_member* member, int strategy, const char* reason) {
    if (strategy == member->strategy) {
        return;
    }
    if (arbiter->observer_count > 0 && arbiter->opened > member->first_frame) {
        khora_record record = {.type = KHORA_RECORD_DECISION, .frame = arbiter->frame};
        khora_decision_record* decision = &record.as.decision;
        memcpy(decision->agent, member->name, KHORA_NAME_SIZE);
        memcpy(decision->from, khora_option_of(member, member->strategy)->name, KHORA_NAME_SIZE);
        memcpy(decision->to, khora_option_of(member, strategy)->name, KHORA_NAME_SIZE);
        snprintf(decision->reason, sizeof decision->reason, "%s", reason);
        khora_emit(arbiter, &record);
    }
    if (member->pricing != nullptr) {
        member->pricing->switched = true;
        member->pricing->previous = member->strategy;
        member->pricing->switched_at = arbiter->now;
    }
    member->strategy = strategy;
    arbiter->budgets_changed = true;
    arbiter->gpu.window_frames = 0;
}

// A rule that would leave nothing is passed over.
static void narrow(khora_member* member, uint64_t strategies, const char** reason, const char* why) {
    if ((member->allowed & strategies) == 0) {
        return;
    }
    member->allowed &= strategies;
    if (*reason == nullptr && !khora_allows(member->allowed, member->strategy)) {
        *reason = why;
    }
}

void khora_member_constrain(khora_arbiter* arbiter, khora_member* member) {
    if (member->menu.count == 0) {
        return;
    }
    uint64_t available = 0;
    for (int s = 0; s < member->menu.count; s++) {
        available |= (uint64_t)!khora_option_of(member, s)->unavailable << s;
    }
    arbiter->policy.rules_changed = true;
    const char* reason = nullptr;
    member->allowed = UINT64_MAX >> (64 - member->menu.count);
    narrow(member, available, &reason, "the agent withdrew it");
    if (member->pin[0] != '\0') {
        narrow(member, khora_member_pinned(member, member->pin), &reason, "pinned");
    } else {
        narrow(member, khora_member_bounded(member, member->min_quality, member->max_quality), &reason,
               "outside its quality bounds");
    }
    float mode = arbiter->settings[KHORA_SETTING_QUALITY];
    bool manual = mode == (float)KHORA_QUALITY_AUTO && !khora_is_adaptive(arbiter);
    bool unstarted = arbiter->opened == member->first_frame;
    if (mode == (float)KHORA_QUALITY_MAX) {
        narrow(member, (uint64_t)1 << nearest_allowed(member, 1), &reason, "quality is fixed at the highest");
    } else if (mode == (float)KHORA_QUALITY_MIN) {
        narrow(member, (uint64_t)1 << khora_member_lowest(member), &reason, "quality is fixed at the lowest");
    } else if (!manual && (member->stalled || member->health < KHORA_FAILING_HEALTH)) {
        narrow(member, (uint64_t)1 << khora_member_lowest(member), &reason,
               member->stalled ? "the agent is stalled" : "the agent is failing");
    }
    if (unstarted) {
        // By default costs are learnt from the bottom up, where a wrong guess is cheap. So is memory, which may not
        // be overdrawn even for a frame.
        bool limited = arbiter->settings[KHORA_SETTING_MEMORY] + arbiter->settings[KHORA_SETTING_GPU_MEMORY] > 0;
        float first = limited ? 0 : arbiter->settings[KHORA_SETTING_FIRST_QUALITY];
        first = manual ? 1 : first;
        uint64_t presentable = limited ? 0 : member->allowed & ~member->menu.last_resorts;
        int lowest = lowest_of(member, presentable != 0 ? presentable : member->allowed);
        khora_member_switch(arbiter, member, first > 0 ? nearest_allowed(member, first) : lowest, "");
    } else if (reason != nullptr) {
        float quality = khora_option_of(member, member->strategy)->quality;
        khora_member_switch(arbiter, member, nearest_allowed(member, quality), reason);
    }
}
