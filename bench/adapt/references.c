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
    limits[play->agent_count] = (partial){};
    for (int a = play->agent_count - 1; a >= 0; a--) {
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

setting best_setting(const script* play, const menus* all, float capacity) {
    partial limits[MOST_AGENTS + 1];
    find_limits(play, all, limits);
    partial path[MOST_AGENTS + 1] = {{.next = play->agents[0].count}};
    setting trial = {};
    setting best = {};
    float best_value = -INFINITY;
    for (int a = 0; a >= 0;) {
        if (path[a].next == 0) {
            a--;
            continue;
        }
        trial.strategy[a] = (uint8_t)--path[a].next;
        const offer* item = &all->offers[a][path[a].next];
        partial sum = {
            path[a].value + item->value, {path[a].cost[CPU] + item->cost[CPU], path[a].cost[GPU] + item->cost[GPU]}, 0};
        const partial* rest = &limits[a + 1];
        if (sum.value + rest->value <= best_value || sum.cost[CPU] + rest->cost[CPU] > capacity ||
            sum.cost[GPU] + rest->cost[GPU] > capacity) {
            continue;
        }
        if (a == play->agent_count - 1) {
            best = trial;
            best_value = sum.value;
        } else {
            path[++a] = sum;
            path[a].next = play->agents[a].count;
        }
    }
    return best;
}

// With no `now`, as the table has them.
static void make_menus(menus* all, const script* play, const cost_table* costs, const moment* now) {
    for (int a = 0; a < play->agent_count; a++) {
        const subsystem* agent = &play->agents[a];
        for (int s = 0; s < agent->count; s++) {
            offer* item = &all->offers[a][s];
            item->value = agent->weight * agent->options[s].quality;
            for (int r = 0; r < RESOURCES; r++) {
                item->cost[r] = costs->ms[a][s][r] * (now != nullptr ? now->agents[a].scale[r] : 1);
            }
            merge_resources(play, item->cost);
        }
    }
}

static float load_of(const script* play, const menus* all, setting rung) {
    float cost[RESOURCES] = {};
    for (int a = 0; a < play->agent_count; a++) {
        cost[CPU] += all->offers[a][rung.strategy[a]].cost[CPU];
        cost[GPU] += all->offers[a][rung.strategy[a]].cost[GPU];
    }
    return fmaxf(cost[CPU], cost[GPU]) / play->budget_ms;
}

// It looks better than those before it, so it replaces any that are no cheaper.
static void add_rung(ladder* steps, setting rung, float load) {
    while (steps->count > 0 && load <= steps->load[steps->count - 1]) {
        steps->count--;
    }
    if (steps->count < MOST_RUNGS) {
        steps->load[steps->count] = load;
        steps->rungs[steps->count++] = rung;
    }
}

void build_stepwise_ladder(ladder* steps, const script* play, const cost_table* costs) {
    menus all = {};
    make_menus(&all, play, costs, nullptr);
    steps->count = 0;
    setting rung = {};
    for (int raised = 0; raised >= 0;) {
        float load = load_of(play, &all, rung);
        add_rung(steps, rung, load);
        raised = -1;
        float best = -1;
        for (int a = 0; a < play->agent_count; a++) {
            setting next = rung;
            if (++next.strategy[a] < play->agents[a].count) {
                float gain = all.offers[a][next.strategy[a]].value - all.offers[a][rung.strategy[a]].value;
                float worth = gain / fmaxf(load_of(play, &all, next) - load, 1e-6f);
                raised = worth > best ? a : raised;
                best = fmaxf(best, worth);
            }
        }
        if (raised >= 0) {
            rung.strategy[raised]++;
        }
    }
}

void build_optimal_ladder(ladder* steps, const script* play, const cost_table* costs) {
    menus all = {};
    make_menus(&all, play, costs, nullptr);
    float least = load_of(play, &all, (setting){});
    float most = 1.01f * load_of(play, &all, best_setting(play, &all, INFINITY));
    steps->count = 0;
    for (int i = 0; i < MOST_RUNGS; i++) {
        float load = least + (most - least) * (float)i / (MOST_RUNGS - 1);
        setting rung = best_setting(play, &all, load * play->budget_ms);
        add_rung(steps, rung, load_of(play, &all, rung));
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
void play_fixed(contest* run, tuning tuned) {
    setting chosen = tuned.steps->rungs[find_rung(tuned.steps, (1 - tuned.margin) / tuned.gain)];
    while (run->frame < run->play->frames) {
        advance(run, chosen);
    }
}

void play_oracle(contest* run, tuning) {
    const script* play = run->play;
    while (run->frame < play->frames) {
        const moment* now = &play->moments[run->frame];
        menus all;
        make_menus(&all, play, now->costs, now);
        for (int a = 0; a < play->agent_count; a++) {
            for (int s = 0; s < play->agents[a].count; s++) {
                all.offers[a][s].cost[CPU] += s != run->running.strategy[a] ? play->switch_ms : 0;
            }
        }
        advance(run, best_setting(play, &all, play->budget_ms - 1e-4f));
    }
}
