#include "scenario.h"

#include <math.h>
#include <stdio.h>

enum { FRAMES = MOST_FRAMES, AGENTS = 5, FEWEST_LEVELS = 3, MOST_LEVELS = 8, GPU_DELAY = 3 };

constexpr float BUDGET_MS = 1000.0f / 60;
constexpr float SWITCH_MS = 0.2f;
constexpr float FULL_COST = 1.1f; // Budgets, at load 1, on the dearer resource.
constexpr float FLOOR_COST = 0.2f;
constexpr float COST_NOISE = 0.04f;
constexpr float COUNTER_ERROR = 0.05f;
constexpr float QUOTE_ERROR = 3.0f;
constexpr float HITCH_MS = 50.0f;

// Costs climb in uneven steps from the floor to the top, and quality by diminishing returns.
static void draw_ladder(subsystem* agent, float (*cost)[RESOURCES], const float* floor, const float* top,
                        khora_random* random) {
    float lowest_quality = khora_random_between(random, 0.2f, 0.6f);
    float bend = khora_random_between(random, 1, 2);
    for (int s = 0; s < agent->count; s++) {
        bool inner = s > 0 && s < agent->count - 1;
        float along = ((float)s + (inner ? khora_random_between(random, -0.3f, 0.3f) : 0)) / (float)(agent->count - 1);
        float wrong = powf(QUOTE_ERROR, khora_random_between(random, -1, 1));
        for (int r = 0; r < RESOURCES; r++) {
            cost[s][r] = floor[r] * powf(top[r] / floor[r], along);
            agent->quote[s][r] = cost[s][r] * wrong;
        }
        agent->options[s] = (khora_strategy_option){
            .quality = 1 - (1 - lowest_quality) * powf(1 - 0.8f * along, bend) * (1 - along * along * along),
            .estimate = (agent->quote[s][CPU] + agent->quote[s][GPU]) / 100,
        };
        snprintf(agent->options[s].name, KHORA_NAME_SIZE, "Lane@%d", s);
    }
}

static void draw_agents(simulation* made, const scenario* kind, khora_random* random) {
    float top[AGENTS][RESOURCES];
    float floor[AGENTS][RESOURCES];
    int dearer = khora_random_below(random, RESOURCES);
    for (int r = 0; r < RESOURCES; r++) {
        float tops = 0;
        float floors = 0;
        for (int a = 0; a < AGENTS; a++) {
            tops += top[a][r] = powf(khora_random_between(random, 0.2f, 1), 2);
            floors += floor[a][r] = top[a][r] * khora_random_between(random, 0.6f, 1.4f);
        }
        float budget = BUDGET_MS * (r == dearer ? 1 : khora_random_between(random, 0.5f, 1));
        for (int a = 0; a < AGENTS; a++) {
            top[a][r] *= FULL_COST * budget / tops;
            floor[a][r] *= FLOOR_COST * budget / floors;
        }
    }
    for (int a = 0; a < AGENTS; a++) {
        subsystem* agent = &made->play.agents[a];
        *agent = (subsystem){.name = {(char)('a' + a)}, .weight = 1, .counter_count = !kind->blind};
        agent->count = FEWEST_LEVELS + khora_random_below(random, MOST_LEVELS - FEWEST_LEVELS + 1);
        made->powers[a] = khora_random_between(random, 0.8f, 1.2f);
        draw_ladder(agent, made->costs.ms[a], floor[a], top[a], random);
    }
}

static int frames_between(khora_random* random, float least_seconds, float most_seconds) {
    return (int)(60 * khora_random_between(random, least_seconds, most_seconds));
}

static void write_loads(simulation* made, const scenario* kind, khora_random* random) {
    script* play = &made->play;
    float load[AGENTS] = {1, 1, 1, 1, 1};
    float bias[AGENTS] = {1, 1, 1, 1, 1};
    int next_cut = frames_between(random, 2, 6);
    for (int frame = 0; frame < FRAMES; frame++) {
        bool cut = kind->cuts && frame == next_cut;
        next_cut += cut ? frames_between(random, 2, 6) : 0;
        play->moments[frame] = (moment){.costs = &made->costs};
        for (int a = 0; a < AGENTS; a++) {
            if (cut) {
                load[a] = khora_random_between(random, 0.5f, 3);
                bias[a] = rig_noise(random, COUNTER_ERROR);
            } else if (kind->drifts) {
                load[a] = 3 - 2 * fabsf((float)(frame % 3600) / 1800 - 1);
            }
            agent_moment* now = &play->moments[frame].agents[a];
            play->counters[frame][a][0] = load[a] * (kind->biased ? bias[a] : rig_noise(random, COUNTER_ERROR));
            now->workload = kind->blind ? 1 : play->counters[frame][a][0];
            float growth = powf(load[a], made->powers[a]);
            now->scale[CPU] = growth * rig_noise(random, COST_NOISE);
            now->scale[GPU] = growth * rig_noise(random, COST_NOISE);
        }
    }
}

static void slow_down(script* play, int resource, float factor, int first, int frames) {
    for (int frame = first; frame < first + frames && frame < FRAMES; frame++) {
        for (int a = 0; a < AGENTS; a++) {
            play->moments[frame].agents[a].scale[resource] *= factor;
        }
    }
}

static void write_slowdowns(script* play, khora_random* random) {
    for (int first = frames_between(random, 10, 20); first < FRAMES; first += frames_between(random, 10, 20)) {
        int resource = khora_random_below(random, RESOURCES);
        slow_down(play, resource, khora_random_between(random, 1.2f, 1.6f), first, 5 * 60);
    }
}

static void write_hitches(script* play, khora_random* random) {
    for (int frame = frames_between(random, 5, 15); frame < FRAMES; frame += frames_between(random, 5, 15)) {
        agent_moment* now = &play->moments[frame].agents[khora_random_below(random, AGENTS)];
        now->extra_ms[khora_random_below(random, RESOURCES)] = HITCH_MS;
    }
}

static void set_load(script* play, int frame, int agent, float load) {
    agent_moment* now = &play->moments[frame].agents[agent];
    play->counters[frame][agent][0] *= load;
    now->workload *= load;
    now->scale[CPU] *= load;
    now->scale[GPU] *= load;
    now->idle = load == 0;
}

// What the counter shows of a burst is a quarter wrong.
static void write_bursts(script* play, khora_random* random) {
    int next = frames_between(random, 0.5f, 3);
    for (int frame = 0; frame < FRAMES; frame++) {
        set_load(play, frame, 0, frame == next ? khora_random_between(random, 1, 4) : 0);
        play->moments[frame].agents[0].scale[GPU] *= frame == next ? fmaxf(rig_noise(random, 0.25f), 0.3f) : 1;
        next += frame == next ? frames_between(random, 0.5f, 3) : 0;
    }
}

// Every 20 s, for 8 s. Each second or so, pieces land and take up to three times as long for a few frames.
static void write_collapses(script* play, khora_random* random) {
    play->agents[0].steps = true;
    float surge = 1;
    for (int frame = 0; frame < FRAMES; frame++) {
        surge = khora_random_below(random, 60) == 0 ? khora_random_between(random, 1.5f, 3) : 1 + 0.8f * (surge - 1);
        set_load(play, frame, 0, frame % (20 * 60) >= 12 * 60 ? 2 : 0);
        play->moments[frame].agents[0].scale[CPU] *= surge;
        play->moments[frame].agents[0].scale[GPU] = 0;
    }
}

void write_script(simulation* made, const scenario* kind, uint64_t seed) {
    khora_random random = {seed};
    script* play = &made->play;
    play->frames = FRAMES;
    play->budget_ms = BUDGET_MS;
    play->switch_ms = SWITCH_MS;
    play->gpu_delay = GPU_DELAY;
    play->agent_count = AGENTS;
    draw_agents(made, kind, &random);
    write_loads(made, kind, &random);
    if (kind->slows) {
        write_slowdowns(play, &random);
    }
    if (kind->bursts) {
        write_bursts(play, &random);
    }
    if (kind->topples) {
        write_collapses(play, &random);
    }
    if (kind->hitches) {
        write_hitches(play, &random);
    }
}
