// What is worked out from the true costs: the rivals' ladders, the best fixed setting and the oracle.
#include "rivals.h"

#include <math.h>

typedef struct partial {
    float value;
    float cost[RESOURCES];
    int next; // Strategies are tried from the best down.
} partial;

// The most value and the least cost that the agents from each one on can add.
static void find_limits(const script* play, const menus* all, partial* limits) {
    limits[AGENTS] = (partial){0};
    for (int a = AGENTS - 1; a >= 0; a--) {
        partial own = {-INFINITY, {INFINITY, INFINITY}, 0};
        for (int s = 0; s < play->agents[a].count; s++) {
            const offer* item = &all->offers[a][s];
            own.value = item->value > own.value ? item->value : own.value;
            own.cost[CPU] = item->cost[CPU] < own.cost[CPU] ? item->cost[CPU] : own.cost[CPU];
            own.cost[GPU] = item->cost[GPU] < own.cost[GPU] ? item->cost[GPU] : own.cost[GPU];
        }
        const partial* rest = &limits[a + 1];
        limits[a] =
            (partial){rest->value + own.value, {rest->cost[CPU] + own.cost[CPU], rest->cost[GPU] + own.cost[GPU]}, 0};
    }
}

setting best_setting(const script* play, const menus* all, const float* capacity) {
    partial limits[AGENTS + 1];
    find_limits(play, all, limits);
    partial path[AGENTS + 1] = {{.next = play->agents[0].count}};
    setting trial = {0};
    setting best = {0};
    float best_value = -INFINITY;
    for (int a = 0; a >= 0;) {
        if (path[a].next == 0) {
            a--;
            continue;
        }
        trial.strategy[a] = (int8_t)--path[a].next;
        const offer* item = &all->offers[a][path[a].next];
        partial sum = {
            path[a].value + item->value, {path[a].cost[CPU] + item->cost[CPU], path[a].cost[GPU] + item->cost[GPU]}, 0};
        const partial* rest = &limits[a + 1];
        if (sum.value + rest->value <= best_value || sum.cost[CPU] + rest->cost[CPU] > capacity[CPU] ||
            sum.cost[GPU] + rest->cost[GPU] > capacity[GPU]) {
            continue;
        }
        if (a == AGENTS - 1) {
            best = trial;
            best_value = sum.value;
        } else {
            path[++a] = sum;
            path[a].next = play->agents[a].count;
        }
    }
    return best;
}

// With no `now`, at load 1.
static menus true_menus(const script* play, const moment* now) {
    menus all = {0};
    for (int a = 0; a < AGENTS; a++) {
        const subsystem* agent = &play->agents[a];
        for (int s = 0; s < agent->count; s++) {
            all.offers[a][s].value = agent->quality[s];
            for (int r = 0; r < RESOURCES; r++) {
                all.offers[a][s].cost[r] = agent->cost[s][r] * (now != NULL ? now->scale[a][r] : 1);
            }
        }
    }
    return all;
}

static float load_of(const script* play, setting rung) {
    float cost[RESOURCES] = {0};
    for (int a = 0; a < AGENTS; a++) {
        cost[CPU] += play->agents[a].cost[rung.strategy[a]][CPU];
        cost[GPU] += play->agents[a].cost[rung.strategy[a]][GPU];
    }
    return fmaxf(cost[CPU], cost[GPU]) / BUDGET_MS;
}

static void add_rung(ladder* steps, const script* play, setting rung) {
    float load = load_of(play, rung);
    if (steps->count < MOST_RUNGS && (steps->count == 0 || load > steps->load[steps->count - 1])) {
        steps->load[steps->count] = load;
        steps->rungs[steps->count++] = rung;
    }
}

void build_stepwise_ladder(ladder* steps, const script* play) {
    steps->count = 0;
    setting rung = {0};
    for (int raised = 0; raised >= 0;) {
        add_rung(steps, play, rung);
        raised = -1;
        float best = 0;
        for (int a = 0; a < AGENTS; a++) {
            setting next = rung;
            if (++next.strategy[a] < play->agents[a].count) {
                float gain = play->agents[a].quality[next.strategy[a]] - play->agents[a].quality[rung.strategy[a]];
                float worth = gain / (load_of(play, next) - load_of(play, rung));
                raised = worth > best ? a : raised;
                best = fmaxf(best, worth);
            }
        }
        if (raised >= 0) {
            rung.strategy[raised]++;
        }
    }
}

void build_optimal_ladder(ladder* steps, const script* play) {
    menus all = true_menus(play, NULL);
    steps->count = 0;
    for (int i = 0; i < MOST_RUNGS; i++) {
        float capacity = BUDGET_MS * (0.2f + 0.91f * (float)i / (MOST_RUNGS - 1));
        add_rung(steps, play, best_setting(play, &all, (float[]){capacity, capacity}));
    }
}

int find_rung(const ladder* steps, float load) {
    int low = 0;
    for (int high = steps->count - 1; low < high;) {
        int middle = (low + high + 1) / 2;
        low = steps->load[middle] <= load ? middle : low;
        high = steps->load[middle] <= load ? high : middle - 1;
    }
    return low;
}

// Its margin is spread over the whole ladder, since no one margin suits every scenario.
score play_fixed(const script* play, tuning tuned) {
    setting chosen = tuned.steps->rungs[find_rung(tuned.steps, (1 - tuned.margin) / tuned.gain)];
    score tally = {0};
    for (int frame = 0; frame < FRAMES; frame++) {
        play_frame(play, frame, chosen, chosen, &tally);
    }
    return tally;
}

score play_oracle(const script* play, tuning tuned) {
    (void)tuned;
    score tally = {0};
    setting before = {0};
    for (int frame = 0; frame < FRAMES; frame++) {
        menus all = true_menus(play, &play->moments[frame]);
        for (int a = 0; a < AGENTS; a++) {
            for (int s = 0; s < play->agents[a].count; s++) {
                all.offers[a][s].cost[CPU] += s != before.strategy[a] ? SWITCH_MS : 0;
            }
        }
        setting chosen = best_setting(play, &all, (float[]){BUDGET_MS - 1e-4f, BUDGET_MS - 1e-4f});
        play_frame(play, frame, before, chosen, &tally);
        before = chosen;
    }
    return tally;
}
