#include "scenario.h"

#include "support/support.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define FULL_COST 1.1f // Budgets, at load 1, on the dearer resource.
#define FLOOR_COST 0.2f
#define COST_NOISE 0.04f
#define COUNTER_ERROR 0.05f
#define QUOTE_ERROR 3.0f
#define HITCH_MS 50.0f

// Costs climb in uneven steps from the floor to the top, and quality by diminishing returns.
static void draw_ladder(subsystem* agent, const float* floor, const float* top, khora_random* random) {
    float lowest_quality = khora_random_between(random, 0.2f, 0.6f);
    float bend = khora_random_between(random, 1, 2);
    for (int s = 0; s < agent->count; s++) {
        bool inner = s > 0 && s < agent->count - 1;
        float along = ((float)s + (inner ? khora_random_between(random, -0.3f, 0.3f) : 0)) / (float)(agent->count - 1);
        float wrong = powf(QUOTE_ERROR, khora_random_between(random, -1, 1));
        agent->quality[s] = 1 - (1 - lowest_quality) * powf(1 - 0.8f * along, bend) * (1 - along * along * along);
        for (int r = 0; r < RESOURCES; r++) {
            agent->cost[s][r] = floor[r] * powf(top[r] / floor[r], along);
            agent->quote[s][r] = agent->cost[s][r] * wrong;
        }
    }
}

static void draw_agents(script* play, khora_random* random) {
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
        play->agents[a].count = 3 + khora_random_below(random, MOST_STRATEGIES - 2);
        play->agents[a].power = khora_random_between(random, 0.8f, 1.2f);
        draw_ladder(&play->agents[a], floor[a], top[a], random);
    }
}

static int frames_between(khora_random* random, float least_seconds, float most_seconds) {
    return (int)(60 * khora_random_between(random, least_seconds, most_seconds));
}

static void write_loads(script* play, khora_random* random) {
    const scenario* kind = play->scenario;
    float load[AGENTS] = {1, 1, 1, 1, 1};
    float bias[AGENTS] = {1, 1, 1, 1, 1};
    int next_cut = frames_between(random, 2, 6);
    for (int frame = 0; frame < FRAMES; frame++) {
        bool cut = kind->cuts && frame == next_cut;
        next_cut += cut ? frames_between(random, 2, 6) : 0;
        moment* now = &play->moments[frame];
        *now = (moment){0};
        for (int a = 0; a < AGENTS; a++) {
            if (cut) {
                load[a] = khora_random_between(random, 0.5f, 3);
                bias[a] = rig_noise(random, COUNTER_ERROR);
            } else if (kind->drifts) {
                load[a] = 3 - 2 * fabsf((float)(frame % 3600) / 1800 - 1);
            }
            now->counter[a] = load[a] * (kind->biased ? bias[a] : rig_noise(random, COUNTER_ERROR));
            float growth = powf(load[a], play->agents[a].power);
            now->scale[a][CPU] = growth * rig_noise(random, COST_NOISE);
            now->scale[a][GPU] = growth * rig_noise(random, COST_NOISE);
        }
    }
}

static void write_slowdowns(script* play, khora_random* random) {
    for (int first = frames_between(random, 10, 20); first < FRAMES; first += frames_between(random, 10, 20)) {
        int resource = khora_random_below(random, RESOURCES);
        float factor = khora_random_between(random, 1.2f, 1.6f);
        for (int frame = first; frame < first + 5 * 60 && frame < FRAMES; frame++) {
            for (int a = 0; a < AGENTS; a++) {
                play->moments[frame].scale[a][resource] *= factor;
            }
        }
    }
}

void write_script(script* play, const scenario* kind, uint64_t seed) {
    khora_random random = {seed};
    play->scenario = kind;
    draw_agents(play, &random);
    write_loads(play, &random);
    if (kind->slows) {
        write_slowdowns(play, &random);
    }
    for (int frame = frames_between(&random, 5, 15); kind->hitches && frame < FRAMES;
         frame += frames_between(&random, 5, 15)) {
        play->moments[frame].hitch_ms = HITCH_MS;
        play->moments[frame].hitch_agent = khora_random_below(&random, AGENTS);
        play->moments[frame].hitch_resource = khora_random_below(&random, RESOURCES);
    }
}

frame_cost play_frame(const script* play, int frame, setting before, setting chosen, score* tally) {
    const moment* now = &play->moments[frame];
    frame_cost cost = {0};
    cost.agents[now->hitch_agent][now->hitch_resource] = now->hitch_ms;
    float quality = 0;
    int switches = 0;
    for (int a = 0; a < AGENTS; a++) {
        bool switched = chosen.strategy[a] != before.strategy[a] && frame > 0;
        cost.agents[a][CPU] += switched ? SWITCH_MS : 0;
        for (int r = 0; r < RESOURCES; r++) {
            cost.agents[a][r] += play->agents[a].cost[chosen.strategy[a]][r] * now->scale[a][r];
            cost.total[r] += cost.agents[a][r];
        }
        quality += play->agents[a].quality[chosen.strategy[a]];
        switches += switched;
    }
    tally->quality += quality * (1.0 / AGENTS / FRAMES);
    tally->missed += cost.total[CPU] > BUDGET_MS || cost.total[GPU] > BUDGET_MS ? 100.0 / FRAMES : 0;
    tally->switches += switches * (3600.0 / FRAMES);
    return cost;
}

static void describe_agent(const subsystem* truth, rig_agent* agent) {
    for (int s = 0; s < truth->count; s++) {
        char name[KHORA_NAME_SIZE];
        snprintf(name, sizeof name, "Lane@%d", s);
        rig_offer(agent, name, truth->quality[s], truth->cost[s][CPU], truth->cost[s][GPU]);
        agent->menu.options[s].estimate = (truth->quote[s][CPU] + truth->quote[s][GPU]) / 100;
    }
}

score play_gorna(const script* play, float tolerated_misses, const khora_observer* observer) {
    static const char* const names[AGENTS] = {"a", "b", "c", "d", "e"};
    rig_agent agents[AGENTS] = {0};
    for (int a = 0; a < AGENTS; a++) {
        agents[a].info.name = names[a];
        agents[a].has_counter = !play->scenario->blind;
        describe_agent(&play->agents[a], &agents[a]);
    }
    rig machine = {.agents = agents, .agent_count = AGENTS, .gpu_delay = GPU_DELAY, .switch_ms = SWITCH_MS};
    khora_runtime_desc desc = {.gorna = {.gpu = KHORA_GPU_HARDWARE, .tolerated_misses = tolerated_misses}};
    khora_error error;
    bench_require(rig_start(&machine, desc, &error), error.message);
    bench_require(observer == NULL || khora_add_observer(machine.runtime, *observer, &error) == KHORA_OK,
                  error.message);
    score tally = {0};
    setting before = {0};
    for (int frame = 0; frame < FRAMES; frame++) {
        const moment* now = &play->moments[frame];
        for (int a = 0; a < AGENTS; a++) {
            memcpy(agents[a].scale, now->scale[a], sizeof agents[a].scale);
            agents[a].counter = now->counter[a];
            agents[a].extra[CPU] = agents[a].extra[GPU] = 0;
        }
        agents[now->hitch_agent].extra[now->hitch_resource] = now->hitch_ms;
        rig_frame(&machine);
        setting chosen;
        for (int a = 0; a < AGENTS; a++) {
            chosen.strategy[a] = (int8_t)agents[a].ran;
        }
        frame_cost cost = play_frame(play, frame, before, chosen, &tally);
        bench_require(fabsf(cost.total[CPU] - machine.ms[CPU]) + fabsf(cost.total[GPU] - machine.ms[GPU]) < 1e-3f,
                      "GORNA's frames must cost what a rival's would");
        before = chosen;
    }
    khora_runtime_destroy(machine.runtime);
    return tally;
}
