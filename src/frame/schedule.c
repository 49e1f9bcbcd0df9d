#include "frame/schedule.h"

#include "base/bits.h"
#include "frame/scheduler.h"

#include <stdlib.h>

typedef struct builder {
    khora_runtime* runtime;
    khora_schedule* schedule;
    int agent_count;
    khora_agent_entry** ranked; // By importance, priority and registration.
    khora_agent_entry** placed; // The current phase's agents, in order.
    int* ready;                 // A heap of the ranks whose dependencies are placed.
    int ready_count;
    khora_agent_entry** last_writers; // By slot, within the current phase.
    khora_phase phase;
    int first_open_wave; // The one after the latest exclusive agent.
} builder;

static const khora_agent_info* info_of(const khora_agent_entry* agent) {
    return &agent->record.hooks.info;
}

static int compare_rank(const void* left, const void* right) {
    static const int order[] = {[KHORA_CRITICAL] = 0, [KHORA_IMPORTANT] = 1, [KHORA_OPTIONAL] = 2};
    const khora_agent_entry* a = *(khora_agent_entry* const*)left;
    const khora_agent_entry* b = *(khora_agent_entry* const*)right;
    const khora_timing* a_timing = &info_of(a)->timing;
    const khora_timing* b_timing = &info_of(b)->timing;
    if (a_timing->importance != b_timing->importance) {
        return order[a_timing->importance] - order[b_timing->importance];
    }
    if (a_timing->priority != b_timing->priority) {
        return a_timing->priority > b_timing->priority ? -1 : 1;
    }
    return (a->serial > b->serial) - (a->serial < b->serial);
}

static void push_ready(builder* build, int rank) {
    int hole = build->ready_count++;
    for (; hole > 0 && build->ready[(hole - 1) / 2] > rank; hole = (hole - 1) / 2) {
        build->ready[hole] = build->ready[(hole - 1) / 2];
    }
    build->ready[hole] = rank;
}

static khora_agent_entry* pop_ready(builder* build) {
    int* heap = build->ready;
    int best = heap[0];
    int moved = heap[--build->ready_count];
    int hole = 0;
    for (int child = 1; child < build->ready_count; child = 2 * hole + 1) {
        child += child + 1 < build->ready_count && heap[child + 1] < heap[child];
        if (heap[child] > moved) {
            break;
        }
        heap[hole] = heap[child];
        hole = child;
    }
    heap[hole] = moved;
    return build->ranked[best];
}

static bool is_in_phase(const builder* build, const khora_agent_entry* agent) {
    return agent != nullptr && (info_of(agent)->timing.phases & build->phase) != 0;
}

static int wave_after_dependencies(const builder* build, const khora_agent_entry* agent) {
    int wave = build->first_open_wave;
    for (int i = 0; i < info_of(agent)->timing.dependency_count; i++) {
        const khora_agent_entry* before = khora_edge_predecessor(&agent->edges[i]);
        if (is_in_phase(build, before) && before->wave >= wave) {
            wave = before->wave + 1;
        }
    }
    return wave;
}

static int wave_after_other_writers(const builder* build, khora_agent_entry* agent, int earliest) {
    int wave = earliest;
    for (int i = 0; i < info_of(agent)->deck_write_count; i++) {
        int slot = agent->written_slots[i];
        const khora_agent_entry* other = build->last_writers[slot];
        build->last_writers[slot] = agent;
        if (other != nullptr && other != agent && other->wave >= earliest) {
            khora_log(&build->runtime->desc.logger, KHORA_LOG_WARNING,
                      "agents %s and %s both write %s to the deck, so they run in that order; a dependency between "
                      "them says that this is meant",
                      other->name.text, agent->name.text, build->runtime->slot_table.types[slot].name.text);
            wave = other->wave >= wave ? other->wave + 1 : wave;
        }
    }
    return wave;
}

static void choose_wave(builder* build, khora_agent_entry* agent) {
    khora_schedule* schedule = build->schedule;
    const khora_agent_info* info = info_of(agent);
    bool exclusive = info->access == KHORA_ACCESS_EXCLUSIVE;
    if (exclusive) {
        agent->wave = schedule->wave_count;
        build->first_open_wave = agent->wave + 1;
    } else {
        agent->wave = wave_after_other_writers(build, agent, wave_after_dependencies(build, agent));
    }
    schedule->wave_count += agent->wave == schedule->wave_count;
    khora_wave* wave = &schedule->waves[agent->wave];
    wave->count++;
    wave->phase = build->phase;
    wave->exclusive = exclusive;
    wave->writes_deck |= info->deck_write_count > 0;
    wave->has_optional |= info->timing.importance == KHORA_OPTIONAL;
}

// Kahn's algorithm, always taking the best-ranked agent that is ready. Returns how many the phase has.
static int place_agents(builder* build) {
    for (int rank = 0; rank < build->agent_count; rank++) {
        khora_agent_entry* agent = build->ranked[rank];
        agent->blockers = 0;
        for (int i = 0; i < info_of(agent)->timing.dependency_count; i++) {
            agent->blockers += is_in_phase(build, khora_edge_predecessor(&agent->edges[i]));
        }
        if (agent->blockers == 0 && is_in_phase(build, agent)) {
            push_ready(build, rank);
        }
    }
    int count = 0;
    while (build->ready_count > 0) {
        khora_agent_entry* agent = pop_ready(build);
        build->placed[count++] = agent;
        choose_wave(build, agent);
        for (const khora_edge* edge = agent->node->dependants; edge != nullptr; edge = edge->next) {
            if (khora_edge_predecessor(edge) != nullptr && is_in_phase(build, edge->owner) &&
                --edge->owner->blockers == 0) {
                push_ready(build, edge->owner->rank);
            }
        }
    }
    return count;
}

static khora_step make_step(khora_agent_entry* agent) {
    const khora_agent_info* info = info_of(agent);
    // Sampling would miss a jump in these, or catch only some of their runs.
    bool always_timed = agent->has_choices || info->counter_count > 0 || info->timing.importance == KHORA_OPTIONAL ||
                        !khora_is_power_of_two(info->timing.phases) || info->timing.phases == KHORA_PHASE_FIXED_STEP;
    return (khora_step){
        .execute = agent->record.hooks.execute,
        .state = info->state,
        .agent = agent,
        .world_view = info->access != KHORA_ACCESS_ISOLATED ? agent->runtime->desc.world : nullptr,
        .id = agent->record.id,
        .samples = {-1},
        .always_timed = always_timed,
        .timed = true,
        .optional = info->timing.importance == KHORA_OPTIONAL,
    };
}

static void build_phase(builder* build, int position) {
    khora_runtime* runtime = build->runtime;
    khora_schedule* schedule = build->schedule;
    int first_wave = schedule->wave_count;
    build->phase = runtime->phases.order[position];
    build->first_open_wave = first_wave;
    for (int slot = 0; slot < runtime->slot_table.capacity; slot++) {
        build->last_writers[slot] = nullptr;
    }
    int count = place_agents(build);

    for (khora_wave* wave = &schedule->waves[first_wave]; wave < &schedule->waves[schedule->wave_count]; wave++) {
        wave->first = schedule->step_count;
        wave->has_timed = true;
        schedule->step_count += wave->count;
        wave->count = 0;
    }
    for (int i = 0; i < count; i++) {
        khora_agent_entry* agent = build->placed[i];
        khora_wave* wave = &schedule->waves[agent->wave];
        int step = wave->first + wave->count++;
        schedule->steps[step] = make_step(agent);
        schedule->longest_first[step] = step;
        if (khora_phase_list_first(&runtime->phases, info_of(agent)->timing.phases) == position) {
            agent->record.wave = agent->wave;
            schedule->extractors[schedule->extractor_count] = agent;
            schedule->extractor_count += info_of(agent)->extract != nullptr;
        }
    }
    schedule->phase_waves[position + 1] = schedule->wave_count;
}

// Returns the number of steps.
static size_t rank_agents(builder* build) {
    const khora_roster* roster = &build->runtime->roster;
    size_t steps = 0;
    for (khora_agent_entry* agent = roster->newest; agent != nullptr; agent = agent->older) {
        build->ranked[build->agent_count++] = agent;
        for (khora_phase phases = info_of(agent)->timing.phases; phases != 0; phases &= phases - 1) {
            steps++;
        }
    }
    qsort(build->ranked, (size_t)build->agent_count, sizeof *build->ranked, compare_rank);
    for (int rank = 0; rank < build->agent_count; rank++) {
        build->ranked[rank]->rank = rank;
    }
    return steps;
}

// In one block, so that a small schedule is on one or two pages of memory. The strictest alignment comes first.
static bool allocate_schedule(khora_schedule* schedule, const khora_allocator* allocator, size_t agents, size_t steps) {
    size_t step_size = sizeof(khora_step) + sizeof(khora_step_chunk) + sizeof(khora_wave) + sizeof(int);
    size_t agent_size = sizeof(khora_agent_entry*) + sizeof(khora_agent_mark);
    schedule->steps = khora_allocate(allocator, steps * step_size + agents * agent_size, 1);
    if (schedule->steps == nullptr) {
        return false;
    }
    schedule->chunks = (khora_step_chunk*)(schedule->steps + steps);
    schedule->extractors = (khora_agent_entry**)(schedule->chunks + steps);
    schedule->waves = (khora_wave*)(schedule->extractors + agents);
    schedule->longest_first = (int*)(schedule->waves + steps);
    schedule->first_marks = (khora_agent_mark*)(schedule->longest_first + steps);
    return true;
}

static const char* missing_dependency(const khora_agent_entry* agent) {
    for (int i = 0; i < info_of(agent)->timing.dependency_count; i++) {
        if (agent->edges[i].kind == KHORA_DEPENDENCY_HARD && agent->edges[i].target->agent == nullptr) {
            return agent->edges[i].target->name.text;
        }
    }
    return nullptr;
}

static void fill_schedule(builder* build) {
    for (int position = 0; position < build->runtime->phases.count; position++) {
        build_phase(build, position);
    }
    for (int rank = 0; rank < build->agent_count; rank++) {
        const char* missing = missing_dependency(build->ranked[rank]);
        if (missing != nullptr) {
            khora_log(&build->runtime->desc.logger, KHORA_LOG_WARNING,
                      "agent %s is skipped until its hard dependency %s is added", build->ranked[rank]->name.text,
                      missing);
        }
    }
    khora_schedule_apply_mode(build->runtime);
    build->schedule->is_current = true;
}

khora_result khora_schedule_build(khora_runtime* runtime, khora_error* error) {
    const khora_allocator* allocator = &runtime->desc.allocator;
    size_t agents = runtime->roster.place_count;
    khora_schedule_destroy(&runtime->schedule, allocator);
    builder build = {.runtime = runtime, .schedule = &runtime->schedule};
    build.ranked = khora_allocate(allocator, agents, sizeof *build.ranked);
    build.placed = khora_allocate(allocator, agents, sizeof *build.placed);
    build.ready = khora_allocate(allocator, agents, sizeof *build.ready);
    build.last_writers = khora_allocate(allocator, (size_t)runtime->slot_table.capacity, sizeof *build.last_writers);
    khora_result result = KHORA_OK;
    if (build.ranked != nullptr && build.placed != nullptr && build.ready != nullptr && build.last_writers != nullptr &&
        allocate_schedule(build.schedule, allocator, agents, rank_agents(&build))) {
        fill_schedule(&build);
    } else {
        khora_schedule_destroy(build.schedule, allocator);
        result = khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for the schedule");
    }
    khora_release(allocator, build.ranked);
    khora_release(allocator, build.placed);
    khora_release(allocator, build.ready);
    khora_release(allocator, build.last_writers);
    return result;
}

void khora_schedule_destroy(khora_schedule* schedule, const khora_allocator* allocator) {
    khora_release(allocator, schedule->steps);
    *schedule = (khora_schedule){};
}

void khora_schedule_apply_mode(khora_runtime* runtime) {
    khora_schedule* schedule = &runtime->schedule;
    schedule->starts_troubled = false;
    for (int i = 0; i < schedule->step_count; i++) {
        const khora_step* step = &schedule->steps[i];
        khora_agent_mark mark = {};
        if (!khora_agent_runs_in_mode(step->agent, runtime->mode.text)) {
            mark = (khora_agent_mark){KHORA_OUTCOME_SKIPPED_FOR_MODE, KHORA_FLAG_BLOCKED};
        } else if (missing_dependency(step->agent) != nullptr) {
            mark = (khora_agent_mark){KHORA_OUTCOME_SKIPPED_FOR_DEPENDENCY, KHORA_FLAG_BLOCKED};
        }
        step->agent->record.resting = mark.flags != 0;
        schedule->first_marks[step->id.index] = mark;
        schedule->starts_troubled |= mark.flags != 0;
    }
}

int khora_read_schedule(const khora_runtime* runtime, khora_schedule_entry* entries, int capacity) {
    const khora_schedule* schedule = &runtime->schedule;
    for (int number = 0; number < schedule->wave_count; number++) {
        const khora_wave* wave = &schedule->waves[number];
        for (int i = wave->first; i < wave->first + wave->count && i < capacity; i++) {
            entries[i] =
                (khora_schedule_entry){schedule->steps[i].id, wave->phase, number, schedule->steps[i].cost / 1e6f};
        }
    }
    return schedule->step_count;
}
