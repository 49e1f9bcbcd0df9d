// The list of actors, kept in step with the world and the asset store.
#include "animation/actors.h"

#include <string.h>

enum { TASKS_FOR_EACH_THREAD = 4, FEWEST_IN_A_TASK = 32 };

khora_result khora_animation_out_of_memory(khora_error* error) {
    return khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "animation ran out of memory");
}

static size_t task_count(const khora_animation* animation) {
    return (size_t)khora_pool_threads(animation->pool) * TASKS_FOR_EACH_THREAD;
}

static void release_rig(khora_animation* animation, khora_rig* rig) {
    if (--rig->users > 0) {
        return;
    }
    khora_rig** link = &animation->rigs;
    while (*link != rig) {
        link = &(*link)->next;
    }
    *link = rig->next;
    khora_rig_destroy(rig, animation->allocator);
}

// No two assets ever have the same version, so it alone identifies a rig.
static khora_rig* acquire_rig(khora_animation* animation, const khora_model_root* root) {
    khora_rig* rig = animation->rigs;
    while (rig != nullptr && rig->version != root->version) {
        rig = rig->next;
    }
    if (rig == nullptr) {
        rig = khora_rig_create(animation->assets, root->model, animation->allocator);
        if (rig == nullptr) {
            return nullptr;
        }
        rig->next = animation->rigs;
        animation->rigs = rig;
    }
    rig->users++;
    return rig;
}

static void unbind(khora_animation* animation, khora_actor* actor) {
    if (actor->rig == nullptr) {
        return;
    }
    // After a reload its entities have already been given the new model's rest pose.
    const khora_model_root* root = khora_model_root_get(animation->world, actor->root);
    if (root == nullptr || root->version == actor->rig->version) {
        khora_come_to_rest(animation, actor, nullptr);
    }
    khora_remove_deformations(animation, actor);
    animation->unused_poses += actor->rig->pose_size;
    release_rig(animation, actor->rig);
    khora_release(animation->allocator, actor->entities);
    *actor = (khora_actor){.root = actor->root,
                           .tracks = actor->tracks,
                           .track_count = actor->track_count,
                           .track_capacity = actor->track_capacity,
                           .moments = actor->moments,
                           .moment_capacity = actor->moment_capacity};
}

// Closes the gaps among the poses, once they are most of the array or there is no other room.
static void pack_poses(khora_animation* animation) {
    animation->pose_count = 0;
    animation->unused_poses = 0;
    for (size_t i = 0; i < animation->actor_count; i++) {
        khora_actor* actor = &animation->actors[i];
        if (actor->rig != nullptr) {
            actor->first_pose = (uint32_t)animation->pose_count;
            actor->is_urgent = true;
            animation->pose_count += actor->rig->pose_size;
        }
    }
}

static khora_result make_room(khora_animation* animation, const khora_rig* rig, khora_error* error) {
    if (animation->pose_count - animation->unused_poses + rig->pose_size > KHORA_MAX_POSES) {
        return khora_fail(error, KHORA_ERROR_LIMIT,
                          "%s: with it there would be more than %d skinned joints in the world", rig->model->path,
                          KHORA_MAX_POSES / 3);
    }
    if (animation->pose_count + rig->pose_size > KHORA_MAX_POSES) {
        pack_poses(animation);
    }
    size_t size = khora_workspace_size(rig);
    size = size > animation->workspace_size ? size : animation->workspace_size;
    const khora_allocator* allocator = animation->allocator;
    if (!KHORA_RESERVE(allocator, animation->workspaces, animation->workspace_capacity, size * task_count(animation)) ||
        !KHORA_RESERVE(allocator, animation->poses, animation->pose_capacity, animation->pose_count + rig->pose_size)) {
        return khora_animation_out_of_memory(error);
    }
    animation->workspace_size = size;
    return KHORA_OK;
}

static bool allocate_slots(khora_animation* animation, khora_actor* actor, const khora_rig* rig) {
    size_t count = (size_t)rig->node_count;
    size_t size = count * (sizeof(khora_entity) + sizeof(uint8_t) + sizeof(bool)) + rig->weight_count * sizeof(float);
    khora_entity* by_node = khora_allocate(animation->allocator, (size_t)rig->model->node_count, sizeof *by_node);
    actor->entities = by_node != nullptr ? khora_allocate(animation->allocator, size, 1) : nullptr;
    if (actor->entities != nullptr) {
        actor->rest_weights = (float*)(actor->entities + count);
        actor->played = (uint8_t*)(actor->rest_weights + rig->weight_count);
        actor->folded = (bool*)(actor->played + count);
        memcpy(actor->rest_weights, rig->rest.weights, rig->weight_count * sizeof(float));
        khora_model_entities(animation->world, actor->root, by_node, rig->model->node_count);
        for (size_t slot = 0; slot < count; slot++) {
            actor->entities[slot] = by_node[rig->nodes[slot].node];
        }
    }
    khora_release(animation->allocator, by_node);
    return actor->entities != nullptr;
}

static khora_result dress(khora_animation* animation, khora_actor* actor, khora_error* error) {
    const khora_rig* rig = actor->rig;
    khora_component_value tag = khora_skeleton_node_value();
    khora_result result = khora_add_deformations(animation, actor, error);
    for (int slot = 0; result == KHORA_OK && slot < rig->node_count; slot++) {
        if (rig->nodes[slot].in_skeleton && actor->entities[slot].index != 0) {
            result = khora_component_set(animation->world, actor->entities[slot], &tag, error);
        }
    }
    for (size_t i = 0; result == KHORA_OK && i < actor->track_count; i++) {
        khora_track* track = &actor->tracks[i];
        track->clip = khora_resolve_clip(rig->model, track);
        if (track->clip >= 0) {
            result = khora_begin_clip(animation, actor, track->clip, error);
        } else if (!khora_is_stop(track)) {
            khora_log(animation->logger, KHORA_LOG_WARNING, "%s: it lacks the clip that was asked for on layer %d",
                      rig->model->path, track->layer);
        }
    }
    return result;
}

static khora_result bind(khora_animation* animation, khora_actor* actor, const khora_model_root* root,
                         khora_error* error) {
    khora_rig* rig = acquire_rig(animation, root);
    if (rig == nullptr) {
        return khora_animation_out_of_memory(error);
    }
    khora_result result = make_room(animation, rig, error);
    if (result != KHORA_OK || !allocate_slots(animation, actor, rig)) {
        release_rig(animation, rig);
        return result != KHORA_OK ? result : khora_animation_out_of_memory(error);
    }
    actor->rig = rig;
    actor->first_pose = (uint32_t)animation->pose_count;
    actor->interval = 1;
    actor->is_urgent = true;
    actor->touched = true;
    animation->pose_count += rig->pose_size;
    result = dress(animation, actor, error);
    if (result != KHORA_OK) {
        unbind(animation, actor);
    }
    return result;
}

bool khora_has_current_rig(const khora_animation* animation, const khora_actor* actor) {
    const khora_rig* rig = actor->rig;
    return rig != nullptr && rig->version == khora_asset_version(animation->assets, rig->asset);
}

static bool is_spawned(const khora_animation* animation, const khora_model_root* root) {
    return root->version != 0 && root->version == khora_asset_version(animation->assets, root->model);
}

static khora_result refresh(khora_animation* animation, khora_actor* actor, khora_model_root root, khora_error* error) {
    if (!khora_has_current_rig(animation, actor) || actor->rig->version != root.version) {
        unbind(animation, actor);
        return is_spawned(animation, &root) ? bind(animation, actor, &root, error) : KHORA_OK;
    }
    khora_prune_tracks(actor, animation->step_time);
    bool has_stopped = actor->is_playing && actor->track_count == 0;
    return has_stopped ? khora_come_to_rest(animation, actor, error) : KHORA_OK;
}

khora_actor* khora_find_actor(const khora_animation* animation, khora_entity root) {
    uint32_t place = root.index < animation->place_capacity ? animation->places[root.index] : 0;
    bool found = place != 0 && khora_entity_equals(animation->actors[place - 1].root, root);
    return found ? &animation->actors[place - 1] : nullptr;
}

static void remove_actor(khora_animation* animation, size_t place) {
    khora_actor* actor = &animation->actors[place];
    unbind(animation, actor);
    khora_release(animation->allocator, actor->tracks);
    khora_release(animation->allocator, actor->moments);
    uint32_t index = actor->root.index;
    *actor = animation->actors[--animation->actor_count];
    animation->places[actor->root.index] = (uint32_t)place + 1;
    animation->places[index] = 0;
}

static khora_actor* add_actor(khora_animation* animation, khora_entity root) {
    const khora_allocator* allocator = animation->allocator;
    if (!KHORA_RESERVE(allocator, animation->places, animation->place_capacity, (size_t)root.index + 1) ||
        !KHORA_RESERVE(allocator, animation->actors, animation->actor_capacity, animation->actor_count + 1)) {
        return nullptr;
    }
    if (animation->places[root.index] != 0) {
        remove_actor(animation, animation->places[root.index] - 1); // Its root has died since the last frame.
    }
    khora_actor* actor = &animation->actors[animation->actor_count++];
    *actor = (khora_actor){.root = root};
    animation->places[root.index] = (uint32_t)animation->actor_count;
    return actor;
}

khora_actor* khora_require_actor(khora_animation* animation, khora_entity root, khora_error* error) {
    if (!khora_model_root_has(animation->world, root)) {
        khora_fail(error, KHORA_ERROR_MISUSE, "entity %u is not the root of a spawned model", (unsigned)root.index);
        return nullptr;
    }
    khora_actor* actor = khora_find_actor(animation, root);
    actor = actor != nullptr ? actor : add_actor(animation, root);
    if (actor == nullptr) {
        khora_animation_out_of_memory(error);
        return nullptr;
    }
    return refresh(animation, actor, *khora_model_root_get(animation->world, root), error) == KHORA_OK ? actor
                                                                                                       : nullptr;
}

// A model that bends needs a pose even if it never plays.
static khora_result adopt_new_models(khora_animation* animation, khora_error* error) {
    khora_result result = KHORA_OK;
    for (khora_change change; khora_watch_next(animation->roots, &change);) {
        const khora_model_root* root = khora_model_root_get(animation->world, change.entity);
        if (root != nullptr && is_spawned(animation, root) && khora_find_actor(animation, change.entity) == nullptr &&
            khora_model_deforms(animation->assets, khora_model_get(animation->assets, root->model)) &&
            add_actor(animation, change.entity) == nullptr) {
            khora_model_root_edit(animation->world, change.entity); // To be told again.
            result = khora_animation_out_of_memory(error);
        }
    }
    return result;
}

// A folded bone that has a transform again has been given one by the game, or has had something attached to it.
static khora_result notice_moved_bones(khora_animation* animation, khora_error* error) {
    khora_result result = KHORA_OK;
    for (khora_change change; khora_watch_next(animation->skeletons, &change);) {
        const khora_model_node* node = khora_model_node_get(animation->world, change.entity);
        khora_actor* actor = node != nullptr ? khora_find_actor(animation, node->root) : nullptr;
        if (actor == nullptr || !khora_has_current_rig(animation, actor) ||
            node->node >= actor->rig->model->node_count) {
            continue;
        }
        int slot = actor->rig->slots[node->node];
        actor->touched = true;
        if (change.kind != KHORA_REMOVED && slot >= 0 && actor->folded[slot] && result == KHORA_OK) {
            result = khora_unfold(animation, actor, slot, error);
        }
    }
    return result;
}

khora_result khora_sync_actors(khora_animation* animation, khora_error* error) {
    khora_result result = adopt_new_models(animation, error);
    for (size_t place = 0; place < animation->actor_count;) {
        const khora_model_root* root = khora_model_root_get(animation->world, animation->actors[place].root);
        if (root == nullptr) {
            remove_actor(animation, place);
            continue;
        }
        khora_result refreshed = refresh(animation, &animation->actors[place++], *root, error);
        result = refreshed != KHORA_OK ? refreshed : result;
    }
    if (2 * animation->unused_poses > animation->pose_count) {
        pack_poses(animation);
    }
    khora_result noticed = notice_moved_bones(animation, error);
    return noticed != KHORA_OK ? noticed : result;
}

void khora_free_actors(khora_animation* animation) {
    while (animation->actor_count > 0) {
        remove_actor(animation, animation->actor_count - 1);
    }
    khora_release(animation->allocator, animation->actors);
    khora_release(animation->allocator, animation->places);
    khora_release(animation->allocator, animation->poses);
    khora_release(animation->allocator, animation->workspaces);
}

typedef struct actor_loop {
    khora_animation* animation;
    khora_actor_function* function;
    const void* argument;
    size_t grain;
} actor_loop;

static void visit_actors(void* state, size_t begin, size_t end) {
    const actor_loop* loop = state;
    khora_animation* animation = loop->animation;
    for (size_t i = begin; i < end; i++) {
        khora_actor* actor = &animation->actors[i];
        if (khora_has_current_rig(animation, actor)) {
            char* memory = animation->workspaces + begin / loop->grain * animation->workspace_size;
            khora_workspace workspace = khora_workspace_at(actor->rig, memory);
            loop->function(animation, actor, &workspace, loop->argument);
        }
    }
}

void khora_for_each_actor(khora_animation* animation, khora_actor_function* function, const void* argument) {
    size_t grain = animation->actor_count / task_count(animation) + 1;
    actor_loop loop = {animation, function, argument, grain > FEWEST_IN_A_TASK ? grain : FEWEST_IN_A_TASK};
    khora_parallel_for(animation->pool, animation->actor_count, loop.grain, visit_actors, &loop);
}
