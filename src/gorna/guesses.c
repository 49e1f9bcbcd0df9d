// Prices for strategies that have not run. Within a lane, cost is taken to rise with quality; the agent's estimates
// say by how much.
#include "gorna/costs.h"

#include <string.h>

constexpr float QUOTE_ERROR = 0.6f;
constexpr float STRANGER_ERROR = 0.35f;
constexpr float TRUST_PRIOR = 0.6f; // Checks' worth of doubt in any agent's estimates.
constexpr float HOPE = 2.5f;        // Errors by which a guess may be too high.

static bool same_lane(const char* a, const char* b) {
    size_t length = strcspn(a, "@");
    return length == strcspn(b, "@") && memcmp(a, b, length) == 0;
}

static float plain_hint(const khora_offer* offer) {
    return khora_most(offer->option.estimate, 0.002f);
}

// Estimates that do not rise with quality are plainly wrong in detail, so only their mean is kept.
static void hint_lane(khora_menu* menu, int lane) {
    int ranks[KHORA_MAX_STRATEGIES] = {};
    int levels = 0;
    bool orderly = true;
    for (int s = lane; s < menu->count; s++) {
        const khora_offer* offer = &menu->offers[s];
        for (int other = lane; other < menu->count && offer->lane == lane; other++) {
            const khora_offer* lower = &menu->offers[other];
            if (lower->lane == lane && lower->option.quality < offer->option.quality) {
                ranks[s]++;
                orderly &= plain_hint(lower) < plain_hint(offer);
            }
        }
        levels += offer->lane == lane;
    }
    float estimates = 0;
    float hints = 0;
    for (int s = lane; s < menu->count; s++) {
        khora_offer* offer = &menu->offers[s];
        if (offer->lane == lane) {
            offer->hint = orderly ? plain_hint(offer) : 1;
            for (int rank = 0; rank < ranks[s] && !orderly; rank++) {
                offer->hint *= 1 + 2.2f / (float)levels;
            }
            estimates += plain_hint(offer);
            hints += offer->hint;
        }
    }
    for (int s = lane; s < menu->count; s++) {
        menu->offers[s].hint *= menu->offers[s].lane == lane ? estimates / hints : 1;
    }
}

void khora_menu_index(khora_menu* menu) {
    menu->last_resorts = 0;
    for (int s = 0; s < menu->count; s++) {
        khora_offer* offer = &menu->offers[s];
        menu->last_resorts |= (uint64_t)(offer->option.quality < KHORA_LAST_RESORT) << s;
        offer->lane = 0;
        while (!same_lane(menu->offers[offer->lane].option.name, offer->option.name)) {
            offer->lane++;
        }
        offer->twin = (s + 1) % menu->count;
        while (menu->offers[offer->twin].option.quality != offer->option.quality) {
            offer->twin = (offer->twin + 1) % menu->count;
        }
    }
    for (int s = 0; s < menu->count; s++) {
        if (menu->offers[s].lane == s) {
            hint_lane(menu, s);
        }
    }
    menu->cheapest = 0;
    for (int s = 1; s < menu->count; s++) {
        menu->cheapest = menu->offers[s].hint < menu->offers[menu->cheapest].hint ? s : menu->cheapest;
    }
}

// A measured strategy at the present workload; -1 is none.
typedef struct point {
    int strategy;
    float hint;
    float ms;
} point;

typedef struct neighbours {
    point lowest;
    point below;
    point above;
    point highest;

} neighbours;

static void keep_if(point* kept, point candidate, bool better) {
    if (kept->strategy < 0 || better) {
        *kept = candidate;
    }
}

static neighbours find_neighbours(const khora_menu* menu, const float* measured_ms, int strategy, bool in_lane) {
    point none = {.strategy = -1};
    neighbours found = {none, none, none, none};
    const khora_offer* offer = &menu->offers[strategy];
    for (int s = 0; s < menu->count; s++) {
        if (measured_ms[s] == 0 || (in_lane && menu->offers[s].lane != offer->lane)) {
            continue;
        }
        point here = {s, menu->offers[s].hint, measured_ms[s]};
        keep_if(&found.lowest, here, here.hint < found.lowest.hint);
        keep_if(&found.highest, here, here.hint > found.highest.hint);
        if (here.hint <= offer->hint) {
            keep_if(&found.below, here, here.hint > found.below.hint);
        } else {
            keep_if(&found.above, here, here.hint < found.above.hint);
        }
    }
    return found;
}

static float on_line(point a, point b, float hint) {
    return a.ms + (b.ms - a.ms) * (hint - a.hint) / (b.hint - a.hint);
}

// Between no change from `near` and one in proportion to the hints; a second point tells how much is fixed cost.
static float extrapolate(point near, point far, float hint) {
    float proportional = near.ms * hint / near.hint;
    if (fabsf(khora_change(near.hint, far.hint)) < 0.25f) {
        return proportional;
    }
    return khora_within(on_line(near, far, hint), khora_least(near.ms, proportional),
                        khora_most(near.ms, proportional));
}

typedef struct guess {
    point basis;
    float ms;
    float error;
    float least_ms;
} guess;

static guess make_guess(const neighbours* near, float hint) {
    guess made = {.basis = near->below.strategy >= 0 ? near->below : near->above};

    if (near->above.strategy < 0) {
        made.ms = extrapolate(near->below, near->lowest, hint);
    } else if (near->below.strategy < 0) {
        made.ms = extrapolate(near->above, near->highest, hint);
    } else {
        made.ms = on_line(near->below, near->above, hint);
    }
    float moved = fabsf(khora_change(made.ms, made.basis.ms));
    float hinted = fabsf(khora_change(hint, made.basis.hint));
    made.error = 0.4f * moved + 0.05f * hinted + (moved > 0.03f ? 0.1f : 0);
    if (near->above.strategy < 0 || near->below.strategy < 0) {
        // Two points that say that the level hardly matters may only be noisy.
        made.error += 0.2f * khora_most(hinted - moved - 0.3f, 0);
    }
    made.least_ms = made.ms / (1 + HOPE * made.error);
    if (near->above.strategy >= 0) {
        made.error = khora_least(made.error, fabsf(near->above.ms / made.ms - 1) / 3);
    }
    if (near->below.strategy >= 0) {
        made.least_ms = khora_most(made.least_ms, khora_least(near->below.ms, made.ms));
    }
    return made;
}

// Another lane is a weaker guide: only the agent's estimates relate the two.
static guess guess_strategy(const khora_menu* menu, const float* measured_ms, int strategy) {
    neighbours near = find_neighbours(menu, measured_ms, strategy, true);
    bool stranger = near.lowest.strategy < 0;
    near = stranger ? find_neighbours(menu, measured_ms, strategy, false) : near;
    guess made = make_guess(&near, menu->offers[strategy].hint);
    if (stranger) {
        made.error = khora_most(made.error, STRANGER_ERROR);
        made.least_ms = khora_least(made.least_ms, made.ms / 3);
    }
    return made;
}

// Guesses each measured strategy from the others. Returns the share of the usual error that such guesses have shown.
static float check_guesses(khora_price* prices, const khora_menu* menu, float* measured_ms) {
    float squares = 0;
    int checked = 0;
    for (int s = 0; s < menu->count; s++) {
        float ms = measured_ms[s];
        measured_ms[s] = 0;
        if (ms > 0 && find_neighbours(menu, measured_ms, s, true).lowest.strategy >= 0) {
            guess made = guess_strategy(menu, measured_ms, s);
            squares += khora_squared(khora_change(ms, made.ms) / khora_most(made.error, 0.1f));
            checked++;
            // A few samples that disagree with the rest may have been unlucky.
            prices[s].hope = prices[s].samples < 4 ? khora_least(prices[s].hope, made.ms / ms) : prices[s].hope;
        }
        measured_ms[s] = ms;
    }
    return khora_least(sqrtf((TRUST_PRIOR + squares) / (TRUST_PRIOR + (float)checked)), 1);
}

static void take_quotes(khora_cost_model* model, const khora_menu* menu) {
    bool quoted = model->takes_quotes;
    for (int s = 0; s < menu->count; s++) {
        float ms = menu->offers[s].option.estimated_ms;
        quoted &= ms > 0;
        model->list.prices[s] = (khora_price){.variance = QUOTE_ERROR * QUOTE_ERROR, .hope = 1, .weights = {ms}};
    }
    model->list.known = quoted;
}

void khora_costs_guess(khora_cost_model* model, const khora_menu* menu) {
    if (!model->list.known) {
        take_quotes(model, menu);
        return;
    }
    khora_price* prices = model->list.prices;
    khora_features features;
    khora_make_features(&features, &model->counters, model->counter_count);
    float measured_ms[KHORA_MAX_STRATEGIES];
    for (int s = 0; s < menu->count; s++) {
        measured_ms[s] = prices[s].samples > 0 ? khora_weigh(prices[s].weights, &features) : 0;
    }
    float distrust = model->list.distrust = check_guesses(prices, menu, measured_ms);
    for (int s = 0; s < menu->count; s++) {
        if (measured_ms[s] > 0) {
            continue;
        }
        guess made = guess_strategy(menu, measured_ms, s);
        const khora_price* basis = &prices[made.basis.strategy];
        float share = menu->offers[made.basis.strategy].lane == menu->offers[s].lane ? distrust : 1;
        prices[s].variance = basis->variance + khora_squared(share * made.error);
        prices[s].hope = 1 / (1 + share * (made.ms / made.least_ms - 1));
        for (int i = 0; i < features.count; i++) {
            prices[s].weights[i] = basis->weights[i] * made.ms / made.basis.ms;
        }
    }
}
