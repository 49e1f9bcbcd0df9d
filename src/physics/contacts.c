// Events, as the difference between what touches now and what touched a step ago.
#include "physics/simulation.h"

khora_jolt_listening khora_prepare_touches(khora_physics* physics, const khora_time* time) {
    khora_touching* touching = &physics->touching;
    if (time->frame != touching->frame) {
        touching->frame = time->frame;
        touching->event_count = 0;
        touching->frame_count = 0;
    }
    touching->step_start = touching->event_count;
    touching->touch_count = 0;
    bool is_shown = khora_is_overlay_on(physics, time);
    if (physics->gameplay.jolt == nullptr || (touching->reporters == 0 && !is_shown)) {
        return KHORA_LISTEN_TO_NONE;
    }
    if (touching->touches == nullptr) {
        touching->touches =
            khora_allocate_uninitialized(physics->allocator, physics->desc.max_contacts, sizeof *touching->touches);
    }
    if (touching->touches == nullptr) {
        khora_physics_report_no_memory(physics);
        return KHORA_LISTEN_TO_NONE;
    }
    return is_shown ? KHORA_LISTEN_TO_ALL : KHORA_LISTEN_TO_REPORTERS;
}

// Threads find touches in any order. Sorted, each pair's hardest comes first.
static size_t rank_touches(khora_physics* physics) {
    const khora_touching* touching = &physics->touching;
    const khora_rigid* rigids = physics->gameplay.rigids;
    size_t count = 0;
    for (size_t i = 0; i < touching->touch_count; i++) {
        const khora_jolt_touch* touch = &touching->touches[i];
        if (rigids[touch->slots[0]].reports || rigids[touch->slots[1]].reports) {
            uint64_t softness = UINT32_MAX - (uint32_t)(1e3f * khora_clamp(touch->speed, 0, 1e6f));
            physics->ranked[count++] =
                (khora_ranked){khora_pair_key(touch->slots[0], touch->slots[1]),
                               softness << 32 | khora_digest(0, touch, sizeof *touch) >> 32, (uint32_t)i};
        }
    }
    khora_sort_ranked(physics->ranked, count);
    return count;
}

static bool is_between(const khora_pair* pair, const khora_space* space) {
    khora_entity a = space->rigids[pair->key >> 32].entity;
    khora_entity b = space->rigids[pair->key & UINT32_MAX].entity;
    return (khora_entity_equals(a, pair->entities[0]) && khora_entity_equals(b, pair->entities[1])) ||
           (khora_entity_equals(b, pair->entities[0]) && khora_entity_equals(a, pair->entities[1]));
}

static bool slept_through(const khora_rigid* rigid) {
    return !rigid->awake && !khora_jolt_motion(rigid->body).awake;
}

// Jolt forgets the contacts of sleepers. Most have not stirred, and are told so without a look at their bodies.
static bool still_rests(const khora_pair* pair, const khora_space* space) {
    if (!space->stirred[pair->key >> 32] && !space->stirred[pair->key & UINT32_MAX]) {
        return true;
    }
    return is_between(pair, space) && slept_through(&space->rigids[pair->key >> 32]) &&
           slept_through(&space->rigids[pair->key & UINT32_MAX]);
}

static void end_pair(khora_touching* touching, const khora_pair* pair) {
    touching->events[touching->event_count++] = (khora_contact){
        .kind = pair->is_trigger ? KHORA_TRIGGER_LEFT : KHORA_CONTACT_ENDED, pair->entities[0], pair->entities[1]};
}

static int precedence(const khora_rigid* rigid) {
    return rigid->reports + (rigid->kind == KHORA_BODY_TRIGGER);
}

static khora_pair begin_pair(khora_touching* touching, const khora_space* space, const khora_jolt_touch* touch) {
    int leader = precedence(&space->rigids[touch->slots[1]]) > precedence(&space->rigids[touch->slots[0]]);
    const khora_rigid* first = &space->rigids[touch->slots[leader]];
    khora_pair pair = {khora_pair_key(touch->slots[0], touch->slots[1]),
                       {first->entity, space->rigids[touch->slots[1 - leader]].entity},
                       first->kind == KHORA_BODY_TRIGGER};
    touching->events[touching->event_count++] = (khora_contact){
        .kind = pair.is_trigger ? KHORA_TRIGGER_ENTERED : KHORA_CONTACT_BEGAN,
        .entity = pair.entities[0],
        .other = pair.entities[1],
        .point = touch->point,
        .normal = khora_vec3_scale(touch->normal, leader == 0 ? 1 : -1),
        .speed = khora_max(touch->speed, 0),
    };
    return pair;
}

// Merges the old pairs with the ranked touches, and returns the number of new pairs.
static size_t merge_pairs(khora_physics* physics, size_t count) {
    khora_touching* touching = &physics->touching;
    const khora_space* space = &physics->gameplay;
    const khora_pair* old = touching->pairs[0];
    khora_pair* merged = touching->pairs[1];
    size_t made = 0;
    for (size_t before = 0, now = 0; before < touching->pair_count || now < count;) {
        uint64_t key = now < count ? physics->ranked[now].major : UINT64_MAX;
        bool persists = false;
        if (before < touching->pair_count && old[before].key <= key) {
            const khora_pair* pair = &old[before++];
            persists = pair->key == key ? is_between(pair, space) : still_rests(pair, space);
            if (persists) {
                merged[made++] = *pair;
            } else {
                end_pair(touching, pair);
            }
            if (pair->key != key) {
                continue;
            }
        }
        if (!persists) {
            merged[made++] = begin_pair(touching, space, &touching->touches[physics->ranked[now].value]);
        }
        while (now < count && physics->ranked[now].major == key) {
            now++;
        }
    }
    return made;
}

void khora_find_events(khora_physics* physics) {
    khora_touching* touching = &physics->touching;
    const khora_allocator* allocator = physics->allocator;
    size_t most = touching->pair_count + touching->touch_count;
    if (most == 0) {
        return;
    }
    if (!KHORA_RESERVE(allocator, physics->ranked, physics->ranked_capacity, touching->touch_count) ||
        !KHORA_RESERVE(allocator, touching->pairs[1], touching->pair_capacities[1], most) ||
        !KHORA_RESERVE(allocator, touching->events, touching->event_capacity, touching->event_count + most)) {
        khora_physics_report_no_memory(physics);
        return;
    }
    khora_space* space = &physics->gameplay;
    const khora_slot_list* moving = &space->lists[KHORA_LIST_MOVING];
    for (size_t i = 0; i < moving->count; i++) {
        space->stirred[moving->slots[i]] = true;
    }
    touching->pair_count = merge_pairs(physics, rank_touches(physics));
    memset(space->stirred, 0, space->slot_limit * sizeof *space->stirred);
    khora_pair* pairs = touching->pairs[1];
    size_t capacity = touching->pair_capacities[1];
    touching->pairs[1] = touching->pairs[0];
    touching->pair_capacities[1] = touching->pair_capacities[0];
    touching->pairs[0] = pairs;
    touching->pair_capacities[0] = capacity;
}

khora_contacts khora_step_contacts(const khora_physics* physics) {
    const khora_touching* touching = &physics->touching;
    int count = (int)(touching->event_count - touching->step_start);
    return (khora_contacts){count > 0 ? touching->events + touching->step_start : nullptr, count};
}

khora_contacts khora_frame_contacts(const khora_physics* physics) {
    return (khora_contacts){physics->touching.events, (int)physics->touching.frame_count};
}
