// Each rival sees what GORNA sees: the CPU time of the frame before, and the GPU time of the frame GPU_DELAY before.
// Those that were made to watch the GPU alone watch the longer of the two.
#include "rivals.h"

#include <math.h>
#include <string.h>

#define KEPT 32 // Frames.
#define START_LOAD 0.8f

typedef struct contest {
    const script* play;
    int frame;
    setting running;
    score tally;
    frame_cost costs[KEPT];
    float loads[KEPT];
} contest;

static float larger(float a, float b) {
    return a > b ? a : b;
}

static float within(float value, float low, float high) {
    return value > high ? high : larger(value, low);
}

static void advance(contest* run, setting chosen) {
    run->costs[run->frame % KEPT] = play_frame(run->play, run->frame, run->running, chosen, &run->tally);
    run->running = chosen;
    run->frame++;
}

static void advance_on_ladder(contest* run, const ladder* steps, float load) {
    int rung = find_rung(steps, load);
    run->loads[run->frame % KEPT] = steps->load[rung];
    advance(run, steps->rungs[rung]);
}

// Where the newest frame whose time is known is kept.
static int newest(const contest* run, int resource) {
    return (run->frame + KEPT - (resource == GPU ? GPU_DELAY : 1)) % KEPT;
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
score play_pi(const script* play, tuning tuned) {
    contest run = {.play = play};
    float window[MEDIAN_OF] = {0};
    float sorted[MEDIAN_OF] = {0};
    float load = START_LOAD;
    float sum = 0;
    while (run.frame < FRAMES) {
        float time = newest_time(&run);
        slide(sorted, window[run.frame % MEDIAN_OF], time);
        window[run.frame % MEDIAN_OF] = time;
        if (run.frame >= MEDIAN_OF + GPU_DELAY) {
            float error = 1 - sorted[MEDIAN_OF / 2] / (BUDGET_MS * (1 - tuned.margin));
            float command = tuned.gain * (0.1175f * error + 0.002f * sum);
            command = command > -0.01f && command < 0.05f ? 0 : command;
            float wanted = command < 0 ? load / (1 - command) : load * (1 + command);
            load = within_ladder(tuned.steps, wanted);
            sum = load == wanted ? within(sum + error, -100, 100) : sum;
        }
        advance_on_ladder(&run, tuned.steps, load);
    }
    return run.tally;
}

// After Valve's The Lab. Its thresholds of 90, 85 and 70% are for a margin of 10%, and its steps of 15% for gain 1.
score play_ladder(const script* play, tuning tuned) {
    contest run = {.play = play};
    float limit = BUDGET_MS * (1 - tuned.margin);
    float step = 1 + 0.15f * tuned.gain;
    float load = START_LOAD;
    float times[3] = {0};
    for (int since_change = 0; run.frame < FRAMES; since_change++) {
        memmove(&times[1], &times[0], 2 * sizeof *times);
        times[0] = newest_time(&run);
        bool over = since_change >= 3 && times[0] > limit;
        bool heading_over = since_change >= 4 && times[0] > limit * 0.85f / 0.9f && 2 * times[0] - times[1] > limit;
        bool under = since_change >= 5 && larger(times[0], larger(times[1], times[2])) < limit * 0.7f / 0.9f;
        float wanted = under ? load * step : load;
        wanted = within_ladder(tuned.steps, over || heading_over ? load / (step * step) : wanted);
        since_change = wanted != load ? 0 : since_change;
        load = wanted;
        advance_on_ladder(&run, tuned.steps, load);
    }
    return run.tally;
}

// The load at which the newest frames would have met the budget less the margin.
static float propose(const contest* run, float margin) {
    float cpu = run->loads[newest(run, CPU)] / run->costs[newest(run, CPU)].total[CPU];
    float gpu = run->loads[newest(run, GPU)] / run->costs[newest(run, GPU)].total[GPU];
    return BUDGET_MS * (1 - margin) * (cpu < gpu ? cpu : gpu);
}

// After Unreal's dynamic resolution, as documented. The gain sets how fast a frame's weight fades.
score play_history(const script* play, tuning tuned) {
    contest run = {.play = play};
    float keep = 1 - 0.1f * tuned.gain;
    float load = START_LOAD;
    float proposals = 0;
    float weights = 0;
    int over = 0;
    for (int since_change = 0; run.frame < FRAMES; since_change++) {
        if (run.frame >= GPU_DELAY) {
            float proposal = propose(&run, tuned.margin);
            over = newest_time(&run) > BUDGET_MS ? over + 1 : 0;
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
        advance_on_ladder(&run, tuned.steps, load);
    }
    return run.tally;
}

// Recursive least squares for one factor.
typedef struct correction {
    float factor;
    float covariance;
    float variance; // Of the relative residual.
} correction;

typedef struct governor {
    correction corrections[AGENTS][MOST_STRATEGIES];
    float average;
    float jitter;
    float multiplier;
    float shares[AGENTS];
    setting chosen;
} governor;

static float workload(const script* play, int frame, int agent) {
    return play->scenario->blind ? 1 : play->moments[frame].counter[agent];
}

static void correct_quotes(governor* state, const contest* run) {
    for (int a = 0; a < AGENTS; a++) {
        int strategy = (unsigned char)run->running.strategy[a];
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
    return (offer){
        .value = truth->quality[strategy] - (strategy != run->running.strategy[agent] ? 0.05f : 0),
        .cost = {truth->quote[strategy][CPU] * load * own->factor * (1 + 1.645f * sqrtf(own->variance)),
                 truth->quote[strategy][GPU] * load},
    };
}

static void hold_round(governor* state, const contest* run, tuning tuned) {
    float limit = BUDGET_MS * (1 - tuned.margin);
    if (state->average > limit) {
        state->multiplier *= larger(limit / state->average, 0.7f);
    } else if (state->average < 0.85f * limit) {
        state->multiplier += within(0.25f * tuned.gain, 0, 1) * (1 - state->multiplier);
    }
    state->multiplier = within(state->multiplier, 0.3f, 1);
    menus all;
    for (int a = 0; a < AGENTS; a++) {
        for (int s = 0; s < run->play->agents[a].count; s++) {
            all.offers[a][s] = quote_of(state, run, a, s);
        }
    }
    float capacity = state->multiplier * limit / 0.9f - within(state->jitter, 0, 0.2f * BUDGET_MS);
    state->chosen = best_setting(run->play, &all, (float[]){capacity, capacity});
    float total[RESOURCES] = {0};
    for (int a = 0; a < AGENTS; a++) {
        total[CPU] += all.offers[a][state->chosen.strategy[a]].cost[CPU];
        total[GPU] += all.offers[a][state->chosen.strategy[a]].cost[GPU];
    }
    // An agent's share is its quote, its part of what is left over, and enough that the counters' noise seldom trips
    // it.
    for (int a = 0; a < AGENTS; a++) {
        const offer* own = &all.offers[a][state->chosen.strategy[a]];
        state->shares[a] = 1.15f * (own->cost[CPU] + own->cost[GPU]) * capacity / larger(total[CPU], total[GPU]);
    }
}

// After the Rust Khora. Its thresholds of 90 and 76.5% are for a margin of 10%; the gain scales its recovery.
score play_governor(const script* play, tuning tuned) {
    contest run = {.play = play};
    governor state = {.multiplier = 1};
    for (int a = 0; a < AGENTS; a++) {
        for (int s = 0; s < MOST_STRATEGIES; s++) {
            state.corrections[a][s] = (correction){.factor = 1, .covariance = 100};
        }
    }
    while (run.frame < FRAMES) {
        if (run.frame > 0) {
            correct_quotes(&state, &run);
            float time = newest_time(&run);
            state.jitter += (fabsf(time - state.average) - state.jitter) / 15;
            state.average += (time - state.average) / 15;
        }
        if (run.frame % 9 == 0) {
            hold_round(&state, &run, tuned);
        }
        for (int a = 0; a < AGENTS; a++) {
            offer own = quote_of(&state, &run, a, state.chosen.strategy[a]);
            if (state.chosen.strategy[a] > 0 && own.cost[CPU] + own.cost[GPU] > state.shares[a]) {
                state.chosen.strategy[a]--;
            }
        }
        advance(&run, state.chosen);
    }
    return run.tally;
}
