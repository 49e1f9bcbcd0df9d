#include "stage.h"

#include "gorna/solver.h"

#include <math.h>

enum { MOST_GROUPS = 100, MOST_ITEMS = 8 };

typedef struct problem {
    khora_item items[MOST_GROUPS][MOST_ITEMS];
    khora_group groups[MOST_GROUPS];
    khora_knapsack knapsack;
} problem;

// The first item of each group is free, so that the first picks fit.
static void draw(problem* drawn, khora_random* random, int groups, int least_items) {
    drawn->knapsack =
        (khora_knapsack){.groups = drawn->groups, .count = groups, .threads = 1 + khora_random_below(random, 3)};
    for (int g = 0, wave = 0; g < groups; g++) {
        wave += khora_random_below(random, 2);
        int count = least_items + khora_random_below(random, MOST_ITEMS + 1 - least_items);
        drawn->groups[g] = (khora_group){.items = drawn->items[g], .count = count, .wave = wave};
        drawn->items[g][0] = (khora_item){};
        for (int i = 1; i < count; i++) {
            khora_item* item = &drawn->items[g][i];
            float size = khora_random_between(random, 0.1f, 1);
            *item = (khora_item){.value = sqrtf(size) / (float)groups,
                                 .wave_cost = size * khora_random_between(random, 0, 2)};
            for (int d = 0; d < KHORA_DIMENSIONS; d++) {
                item->cost[d] = size * khora_random_between(random, 0.2f, 1.8f);
            }
        }
    }
    for (int d = 0; d < KHORA_DIMENSIONS; d++) {
        drawn->knapsack.capacity[d] = (float)groups * khora_random_between(random, 0.2f, 1.2f);
    }
}

// Worked out apart from the solver's own sums. Negative if the picks do not fit.
static double value_of(const khora_knapsack* knapsack) {
    double cost[KHORA_DIMENSIONS] = {};
    double sums[MOST_GROUPS + 1] = {};
    double longest[MOST_GROUPS + 1] = {};
    double value = 0;
    for (int g = 0; g < knapsack->count; g++) {
        const khora_group* group = &knapsack->groups[g];
        const khora_item* item = &group->items[group->pick];
        value += item->value;
        sums[group->wave] += item->wave_cost;
        longest[group->wave] = fmax(longest[group->wave], item->wave_cost);
        for (int d = 0; d < KHORA_DIMENSIONS; d++) {
            cost[d] += item->cost[d];
        }
    }
    for (int wave = 0; wave <= knapsack->count; wave++) {
        cost[KHORA_CPU] += fmax(longest[wave], sums[wave] / knapsack->threads);
    }
    for (int d = 0; d < KHORA_DIMENSIONS; d++) {
        value = cost[d] <= knapsack->capacity[d] * (1 + 1e-6) ? value : -1;
    }
    return value;
}

// Leaves the first picks.
static double search_everything(khora_knapsack* knapsack) {
    double best = 0;
    for (int g = 0; g < knapsack->count;) {
        best = fmax(best, value_of(knapsack));
        for (g = 0; g < knapsack->count && ++knapsack->groups[g].pick == knapsack->groups[g].count; g++) {
            knapsack->groups[g].pick = 0;
        }
    }
    return best;
}

static void small_menus_equal_exhaustive_search(void**) {
    khora_random random = {1};
    problem drawn;
    for (int round = 0; round < 300; round++) {
        draw(&drawn, &random, 1 + khora_random_below(&random, 6), 1);
        double best = search_everything(&drawn.knapsack);
        khora_knapsack_solve(&drawn.knapsack);
        assert_between(value_of(&drawn.knapsack), best - 1e-5, best + 1e-5);
    }
}

// The most that small steps reach: raise whatever still fits, by the smallest gain first.
static double climb(khora_knapsack* knapsack) {
    for (bool raised = true; raised;) {
        raised = false;
        for (int g = 0; g < knapsack->count; g++) {
            khora_group* group = &knapsack->groups[g];
            int held = group->pick;
            for (int i = 0; i < group->count; i++) {
                float value = group->items[i].value;
                bool nearer = group->pick == held || value < group->items[group->pick].value;
                group->pick = value > group->items[held].value && nearer ? i : group->pick;
            }
            group->pick = value_of(knapsack) < 0 ? held : group->pick;
            raised |= group->pick != held;
        }
    }
    return value_of(knapsack);
}

static void large_menus_fit_and_beat_an_even_climb(void**) {
    khora_random random = {2};
    problem drawn;
    for (int round = 0; round < 20; round++) {
        draw(&drawn, &random, MOST_GROUPS, MOST_ITEMS);
        double climbed = climb(&drawn.knapsack);
        for (int g = 0; g < MOST_GROUPS; g++) {
            drawn.groups[g].pick = 0;
        }
        khora_knapsack_solve(&drawn.knapsack);
        assert_between(value_of(&drawn.knapsack), climbed - 1e-5, 1);
    }
}

int run_solver_tests() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_menus_equal_exhaustive_search),
        cmocka_unit_test(large_menus_fit_and_beat_an_even_climb),
    };
    return cmocka_run_group_tests_name("solver", tests, nullptr, nullptr);
}
