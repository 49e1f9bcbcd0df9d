// One simulation: its table of bodies, and the lists that spare a step from visiting them all.
#include "physics/simulation.h"

constexpr float FASTEST_GLIDE = 100.0f; // A kinematic body that is moved faster has been teleported.

enum { AWAKE_WORTH_SHARING = 48 };

static bool may_collide(const void* context, uint32_t a, uint32_t b) {
    const khora_space* space = context;
    const khora_rigid* first = &space->rigids[a];
    const khora_rigid* second = &space->rigids[b];
    return (first->layers & second->ignores) == 0 && (second->layers & first->ignores) == 0 &&
           (space->jointed.count == 0 || khora_map_get(&space->jointed, khora_pair_key(a, b)) == 0);
}

static void open_space(const khora_physics* physics, khora_space* space) {
    int bodies = physics->desc.max_bodies + (space == &physics->debris ? physics->desc.max_debris : 0);
    space->jolt =
        khora_jolt_space_create(&(khora_jolt_space_desc){bodies, physics->desc.max_contacts, space, may_collide});
}

// Every list has room for every slot, so that listing cannot fail.
static bool reserve_slots(const khora_allocator* allocator, khora_space* space, size_t count) {
    bool reserved = KHORA_RESERVE(allocator, space->rigids, space->capacity, count) &&
                    KHORA_RESERVE(allocator, space->stirred, space->stirred_capacity, count) &&
                    KHORA_RESERVE(allocator, space->ids.slots, space->ids.capacity, count);
    for (int i = 0; i < KHORA_LIST_COUNT && reserved; i++) {
        reserved = KHORA_RESERVE(allocator, space->lists[i].slots, space->lists[i].capacity, count);
    }
    space->room = reserved && count > space->room ? count : space->room;
    return reserved;
}

// With some to spare, or the first shot fired in a new level would have the whole table copied.
void khora_space_expect(const khora_physics* physics, khora_space* space, size_t count) {
    if ((size_t)space->count + count > space->room && count > 1) {
        reserve_slots(physics->allocator, space, (size_t)space->count + count + count / 16 + 16);
    }
}

static void wake_neighbors(khora_space* space, const khora_rigid* rigid) {
    if (rigid->kind != KHORA_BODY_TRIGGER) {
        khora_jolt_wake_neighbors(space->jolt, rigid->body);
    }
}

khora_rigid* khora_space_add(khora_physics* physics, khora_space* space, khora_jolt_body_desc desc,
                             khora_rigid* replaced, khora_error* error) {
    if (space->jolt == nullptr) {
        open_space(physics, space);
    }
    if (replaced != nullptr) {
        wake_neighbors(space, replaced);
        khora_jolt_body_destroy(space->jolt, replaced->body);
        desc.id = &replaced->id;
    } else if (space->slot_limit >= space->room && !reserve_slots(physics->allocator, space, 2 * space->room + 1)) {
        khora_physics_no_memory(error);
        return nullptr;
    }
    uint32_t id = 0;
    desc.filtered = desc.settings->ignores != 0;
    khora_jolt_body* body = khora_jolt_body_create(space->jolt, &desc, &id);
    if (body == nullptr) {
        khora_fail(error, KHORA_ERROR_LIMIT, "there is no room for its body; raise max_bodies in khora_physics_desc");
        return nullptr;
    }
    size_t slot = khora_jolt_slot(id);
    space->slot_limit = slot < space->slot_limit ? space->slot_limit : slot + 1;
    khora_rigid* rigid = &space->rigids[slot];
    rigid->body = body;
    rigid->id = id;
    rigid->serial = ++physics->serials;
    rigid->kind = desc.settings->kind;
    rigid->layers = desc.settings->layers;
    rigid->ignores = desc.settings->ignores;
    rigid->friction = desc.friction;
    rigid->restitution = desc.restitution;
    rigid->pose = desc.pose;
    rigid->awake = false;
    space->stirred[slot] = true;
    khora_enlist(space, KHORA_LIST_FRESH, rigid);
    return rigid;
}

void khora_space_remove(khora_space* space, khora_rigid* rigid) {
    wake_neighbors(space, rigid);
    khora_jolt_body_destroy(space->jolt, rigid->body);
    space->stirred[rigid - space->rigids] = true;
    *rigid = (khora_rigid){.lists = rigid->lists};
}

static bool finish_insertion(void* state, khora_rigid* rigid) {
    const khora_space* space = state;
    if (rigid->awake) {
        khora_jolt_set_awake(space->jolt, rigid->body, true);
    }
    return false;
}

void khora_space_insert_fresh(khora_space* space) {
    const khora_slot_list* fresh = &space->lists[KHORA_LIST_FRESH];
    size_t count = 0;
    for (size_t i = 0; i < fresh->count; i++) {
        const khora_rigid* rigid = &space->rigids[fresh->slots[i]];
        space->ids.slots[count] = rigid->id;
        count += rigid->body != nullptr;
    }
    if (count > 0) {
        khora_jolt_insert(space->jolt, space->ids.slots, count);
        space->inserted++;
    }
    // Each batch deepens the trees until a step rebuilds them.
    if (space->inserted > 64 + space->slot_limit / 4) {
        khora_jolt_optimize(space->jolt);
        space->inserted = 0;
    }
    khora_sweep(space, KHORA_LIST_FRESH, finish_insertion, space);
}

void khora_space_wake(khora_space* space, khora_rigid* rigid) {
    if (rigid->kind == KHORA_BODY_STATIC) {
        return;
    }
    rigid->awake = true;
    space->stirred[rigid - space->rigids] = true;
    if ((rigid->lists & 1U << KHORA_LIST_FRESH) == 0) {
        khora_jolt_set_awake(space->jolt, rigid->body, true);
    }
    // A trigger never falls asleep by itself, and needs only one step to find the sleepers around it.
    if (rigid->kind == KHORA_BODY_TRIGGER) {
        rigid->steered_in = space->steps + 1;
        khora_enlist(space, KHORA_LIST_STEERED, rigid);
    }
}

bool khora_space_move(khora_space* space, khora_rigid* rigid, khora_pose pose, float duration) {
    bool glides = rigid->kind == KHORA_BODY_KINEMATIC && rigid->walker == nullptr && !rigid->drifts &&
                  khora_vec3_distance(rigid->pose.position, pose.position) <= FASTEST_GLIDE * duration;
    if (glides) {
        khora_jolt_steer(rigid->body, pose, duration);
        rigid->steered_in = space->steps + 1;
        khora_enlist(space, KHORA_LIST_STEERED, rigid);
    } else {
        wake_neighbors(space, rigid);
        khora_jolt_set_pose(space->jolt, rigid->body, pose);
        wake_neighbors(space, rigid);
        rigid->steered_in = 0;
    }
    rigid->pose = pose;
    khora_space_wake(space, rigid);
    return glides;
}

static bool keep_steering(void* state, khora_rigid* rigid) {
    const khora_space* space = state;
    if (rigid->steered_in > space->steps) {
        return true;
    }
    if (rigid->kind == KHORA_BODY_TRIGGER) {
        khora_jolt_set_awake(space->jolt, rigid->body, false);
        rigid->awake = false;
    } else if (rigid->kind == KHORA_BODY_KINEMATIC && !rigid->drifts) {
        khora_jolt_set_velocity(rigid->body, (khora_vec3){}, (khora_vec3){});
    }
    return false;
}

void khora_space_end_steering(khora_space* space) {
    khora_sweep(space, KHORA_LIST_STEERED, keep_steering, space);
}

size_t khora_space_step(khora_physics* physics, khora_space* space, khora_jolt_step_desc desc) {
    size_t awake = 0;
    khora_jolt_awake(space->jolt, &awake);
    desc.gravity = physics->gravity;
    desc.pool = awake >= AWAKE_WORTH_SHARING ? physics->pool : nullptr;
    khora_jolt_step_result result = khora_jolt_step(space->jolt, &desc);
    if (result.overflowed) {
        khora_error cause;
        khora_fail(&cause, KHORA_ERROR_LIMIT,
                   "%s have more than %d contacts, so some sink into each other; raise max_contacts in "
                   "khora_physics_desc",
                   space == &physics->debris ? "cosmetic bodies" : "bodies", physics->desc.max_contacts);
        khora_physics_report(physics, (khora_entity){}, &cause);
    }
    space->steps++;
    space->inserted = 0;
    const uint32_t* ids = khora_jolt_awake(space->jolt, &awake);
    for (size_t i = 0; i < awake; i++) {
        khora_enlist(space, KHORA_LIST_MOVING, &space->rigids[khora_jolt_slot(ids[i])]);
    }
    return result.touch_count;
}

void khora_space_close(khora_physics* physics, khora_space* space) {
    for (size_t slot = 0; slot < space->slot_limit; slot++) {
        khora_walker* walker = space->rigids[slot].walker;
        if (walker != nullptr) {
            khora_jolt_character_destroy(walker->character);
            khora_release(physics->allocator, walker);
        }
    }
    if (space->jolt != nullptr) {
        khora_jolt_space_destroy(space->jolt);
    }
    for (int i = 0; i < KHORA_LIST_COUNT; i++) {
        khora_release(physics->allocator, space->lists[i].slots);
    }
    khora_release(physics->allocator, space->ids.slots);
    khora_release(physics->allocator, space->stirred);
    khora_release(physics->allocator, space->jointed.entries);
    khora_release(physics->allocator, space->rigids);
}

void khora_enlist(khora_space* space, khora_list_name name, khora_rigid* rigid) {
    if ((rigid->lists & 1U << name) == 0) {
        rigid->lists |= (uint8_t)(1U << name);
        khora_slot_list* list = &space->lists[name];
        list->slots[list->count++] = (uint32_t)(rigid - space->rigids);
    }
}

void khora_sweep(khora_space* space, khora_list_name name, bool (*keep)(void* state, khora_rigid* rigid), void* state) {
    khora_slot_list* list = &space->lists[name];
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        khora_rigid* rigid = &space->rigids[list->slots[i]];
        if (rigid->body != nullptr && keep(state, rigid)) {
            list->slots[kept++] = list->slots[i];
        } else {
            rigid->lists &= (uint8_t)~(1U << name);
        }
    }
    list->count = kept;
}

static bool precedes(const khora_ranked* a, const khora_ranked* b) {
    return a->major != b->major ? a->major < b->major : a->minor < b->minor;
}

// Shell's sort, with gaps that shrink by 2.25.
void khora_sort_ranked(khora_ranked* items, size_t count) {
    for (size_t gap = count; gap > 1;) {
        gap = gap < 5 ? 1 : (gap * 4 / 9) | 1U;
        for (size_t i = gap; i < count; i++) {
            khora_ranked item = items[i];
            size_t place = i;
            for (; place >= gap && precedes(&item, &items[place - gap]); place -= gap) {
                items[place] = items[place - gap];
            }
            items[place] = item;
        }
    }
}
