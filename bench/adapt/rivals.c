// Each rival sees what GORNA sees: the CPU time of the frame before, and the newest GPU time that has come. Those that
// were made to watch the GPU alone watch the longer of the two.
#include "rivals.h"

#include <math.h>
#include <string.h>

static float larger(float a, float b) {
    return a > b ? a : b;
}

static float within(float value, float low, float high) {
    return value > high ? high : larger(value, low);
}

void advance(contest* run, setting chosen) {
    run->run_frame(run, chosen);
    run->running = chosen;
    run->frame++;
}

static void run_scripted_frame(contest* run, setting chosen) {
    run->costs[run->frame % KEPT_FRAMES] = play_frame(run->play, chosen, run->state);
    run->newest[CPU] = run->frame;
    run->newest[GPU] = run->frame + 1 >= run->play->gpu_delay ? run->frame + 1 - run->play->gpu_delay : -1;
}

score simulate(controller* rival, const script* play, tuning tuned) {
    scoresheet sheet = {};
    rival(&(contest){play, run_scripted_frame, &sheet, .newest = {-1, -1}}, tuned);
    return sheet.sum;
}

static float start_load(tuning tuned) {
    return within(1 - tuned.margin, 0, 0.8f);
}

static void advance_on_ladder(contest* run, const ladder* steps, float load) {
    int rung = find_rung(steps, load);
    run->loads[run->frame % KEPT_FRAMES] = steps->load[rung];
    advance(run, steps->rungs[rung]);
}

// Where the newest frame whose time is known is kept.
static int newest(const contest* run, int resource) {
    return (run->newest[resource] + KEPT_FRAMES) % KEPT_FRAMES;
}

static float newest_time(const contest* run) {
    return larger(run->costs[newest(run, CPU)].total[CPU], run->costs[newest(run, GPU)].total[GPU]);
}

static float within_ladder(const ladder* steps, float load) {
    return within(load, steps->load[0], steps->load[steps->count - 1]);
}

enum { MEDIAN_OF = 15 };

// Replaces one value of a sorted window.
static void slide(float* sorted, float leaving, float entering) {
    int place = 0;
    while (place < MEDIAN_OF - 1 && sorted[place] != leaving) {
        place++;
    }
    for (; place > 0 && sorted[place - 1] > entering; place--) {
        sorted[place] = sorted[place - 1];
    }
    for (; place < MEDIAN_OF - 1 && sorted[place + 1] < entering; place++) {
        sorted[place] = sorted[place + 1];
    }
    sorted[place] = entering;
}

// After Filament's dynamic resolution.
void play_pi(contest* run, tuning tuned) {
    float window[MEDIAN_OF] = {};
    float sorted[MEDIAN_OF] = {};
    float load = start_load(tuned);
    float sum = 0;
    while (run->frame < run->play->frames) {
        float time = newest_time(run);
        slide(sorted, window[run->frame % MEDIAN_OF], time);
        window[run->frame % MEDIAN_OF] = time;
        if (run->newest[GPU] >= MEDIAN_OF) {
            float error = 1 - sorted[MEDIAN_OF / 2] / (run->play->budget_ms * (1 - tuned.margin));
            float command = tuned.gain * (0.1175f * error + 0.002f * sum);
            command = command > -0.01f && command < 0.05f ? 0 : command;
            float wanted = command < 0 ? load / (1 - command) : load * (1 + command);
            load = within_ladder(tuned.steps, wanted);
            sum = load == wanted ? within(sum + error, -100, 100) : sum;
        }
        advance_on_ladder(run, tuned.steps, load);
    }
}

// After Valve's The Lab. Its thresholds of 90, 85 and 70% are for a margin of 10%, and its steps of 15% for gain 1.
void play_ladder(contest* run, tuning tuned) {
    float limit = run->play->budget_ms * (1 - tuned.margin);
    float step = 1 + 0.15f * tuned.gain;
    float load = start_load(tuned);
    float times[3] = {};
    for (int since_change = 0; run->frame < run->play->frames; since_change++) {
        memmove(&times[1], &times[0], 2 * sizeof *times);
        times[0] = newest_time(run);
        bool over = since_change >= 3 && times[0] > limit;
        bool heading_over = since_change >= 4 && times[0] > limit * 0.85f / 0.9f && 2 * times[0] - times[1] > limit;
        bool under = since_change >= 5 && larger(times[0], larger(times[1], times[2])) < limit * 0.7f / 0.9f;
        float wanted = under ? load * step : load;
        wanted = within_ladder(tuned.steps, over || heading_over ? load / (step * step) : wanted);
        since_change = wanted != load ? 0 : since_change;
        load = wanted;
        advance_on_ladder(run, tuned.steps, load);
    }
}

// The load at which the newest frames would have met the budget less the margin.
static float propose(const contest* run, float margin) {
    float cpu = run->loads[newest(run, CPU)] / run->costs[newest(run, CPU)].total[CPU];
    float gpu = run->loads[newest(run, GPU)] / run->costs[newest(run, GPU)].total[GPU];
    return run->play->budget_ms * (1 - margin) * (cpu < gpu ? cpu : gpu);
}

// After Unreal's dynamic resolution, as documented. The gain sets how fast a frame's weight fades.
void play_history(contest* run, tuning tuned) {
    float keep = 1 - 0.1f * tuned.gain;
    float load = start_load(tuned);
    float proposals = 0;
    float weights = 0;
    int over = 0;
    for (int since_change = 0; run->frame < run->play->frames; since_change++) {
        if (run->newest[GPU] >= 0) {
            float proposal = propose(run, tuned.margin);
            over = newest_time(run) > run->play->budget_ms ? over + 1 : 0;
            proposals = proposals * keep + proposal;
            weights = weights * keep + 1;
            if (over >= 2) {
                load = proposal;
                proposals = weights = 0;
                since_change = over = 0;
            } else if (since_change >= 8) {
                load = proposals / weights;
                since_change = 0;
            }
        }
        advance_on_ladder(run, tuned.steps, load);
    }
}

// Recursive least squares for one factor.
typedef struct correction {
    float factor;
    float covariance;
    float variance; // Of the relative residual.
} correction;

typedef struct governor {
    correction corrections[MOST_AGENTS][MOST_STRATEGIES];
    float average;
    float jitter;
    float multiplier;
    float shares[MOST_AGENTS];
    setting chosen;
} governor;

static float workload(const script* play, int frame, int agent) {
    return larger(play->moments[frame].agents[agent].workload, 0.001f);
}

static void correct_quotes(governor* state, const contest* run) {
    for (int a = 0; a < run->play->agent_count; a++) {
        int strategy = run->running.strategy[a];
        correction* own = &state->corrections[a][strategy];
        float quote = run->play->agents[a].quote[strategy][CPU] * workload(run->play, run->frame - 1, a);
        float residual = run->costs[newest(run, CPU)].agents[a][CPU] - own->factor * quote;
        float gain = own->covariance * quote / (0.95f + quote * quote * own->covariance);
        own->factor += gain * residual;
        own->covariance = (1 - gain * quote) * own->covariance / 0.95f;
        float relative = within(residual * (1 - gain * quote) / (own->factor * quote), -1, 1);
        own->variance += 0.05f * (relative * relative - own->variance);
    }
}

static offer quote_of(const governor* state, const contest* run, int agent, int strategy) {
    const subsystem* truth = &run->play->agents[agent];
    const correction* own = &state->corrections[agent][strategy];
    float load = workload(run->play, run->frame, agent);
    float charge = strategy != run->running.strategy[agent] ? 0.05f : 0;
    return (offer){
        .value = truth->weight * (truth->options[strategy].quality - charge),
        .cost = {truth->quote[strategy][CPU] * load * own->factor * (1 + 1.645f * sqrtf(own->variance)),
                 truth->quote[strategy][GPU] * load},
    };
}

static void hold_round(governor* state, const contest* run, tuning tuned) {
    float limit = run->play->budget_ms * (1 - tuned.margin);
    if (state->average > limit) {
        state->multiplier *= larger(limit / state->average, 0.7f);
    } else if (state->average < 0.85f * limit) {
        state->multiplier += within(0.25f * tuned.gain, 0, 1) * (1 - state->multiplier);
    }
    state->multiplier = within(state->multiplier, 0.3f, 1);
    menus all;
    for (int a = 0; a < run->play->agent_count; a++) {
        for (int s = 0; s < run->play->agents[a].count; s++) {
            all.offers[a][s] = quote_of(state, run, a, s);
        }
    }
    float capacity = state->multiplier * limit / 0.9f - within(state->jitter, 0, 0.2f * run->play->budget_ms);
    state->chosen = best_setting(run->play, &all, capacity);
    float total[RESOURCES] = {};
    for (int a = 0; a < run->play->agent_count; a++) {
        total[CPU] += all.offers[a][state->chosen.strategy[a]].cost[CPU];
        total[GPU] += all.offers[a][state->chosen.strategy[a]].cost[GPU];
    }
    // An agent's share is its quote, its part of what is left over, and enough that the counters' noise seldom trips
    // it.
    for (int a = 0; a < run->play->agent_count; a++) {
        const offer* own = &all.offers[a][state->chosen.strategy[a]];
        state->shares[a] = 1.15f * (own->cost[CPU] + own->cost[GPU]) * capacity / larger(total[CPU], total[GPU]);
    }
}

// After the Rust Khora. Its thresholds of 90 and 76.5% are for a margin of 10%; the gain scales its recovery.
void play_governor(contest* run, tuning tuned) {
    governor state = {.multiplier = 1};
    int round_frames = (int)ceilf(150 / run->play->budget_ms - 0.01f);
    float averaged_frames = larger(250 / run->play->budget_ms, 1);
    for (int a = 0; a < run->play->agent_count; a++) {
        for (int s = 0; s < MOST_STRATEGIES; s++) {
            state.corrections[a][s] = (correction){.factor = 1, .covariance = 100};
        }
    }
    while (run->frame < run->play->frames) {
        if (run->frame > 0) {
            correct_quotes(&state, run);
            float time = newest_time(run);
            state.jitter += (fabsf(time - state.average) - state.jitter) / averaged_frames;
            state.average += (time - state.average) / averaged_frames;
        }
        if (run->frame % round_frames == 0) {
            hold_round(&state, run, tuned);
        }
        for (int a = 0; a < run->play->agent_count; a++) {
            offer own = quote_of(&state, run, a, state.chosen.strategy[a]);
            if (state.chosen.strategy[a] > 0 && own.cost[CPU] + own.cost[GPU] > state.shares[a]) {
                state.chosen.strategy[a]--;
            }
        }
        advance(run, state.chosen);
    }
}
