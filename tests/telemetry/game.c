#include "game.h"

void create_game(game* made, khora_quality_mode quality) {
    *made = (game){.machine = {.agents = made->agents, .agent_count = 2, .gpu_delay = 3}};
    made->agents[0] = (rig_agent){.info.name = "render", .has_counter = true};
    made->agents[1].info.name = "</script> \"\xff\n";
    for (int level = 1; level <= 5; level++) {
        char name[16];
        snprintf(name, sizeof name, "Lane@%d", level);
        rig_offer(&made->agents[0], name, (float)level / 5, 1, 2.5f * (float)level);
        rig_offer(&made->agents[1], name, (float)level / 5, 2 * (float)level, 0);
    }
    khora_runtime_desc desc = {
        .gorna = {.quality = quality, .gpu = KHORA_GPU_HARDWARE},
        .logger = test_log_hooks(&made->messages),
    };
    assert_true(rig_create_runtime(&made->machine, desc, nullptr));
}

// Uses every kind of input.
static void play(game* played) {
    khora_runtime* runtime = played->machine.runtime;
    khora_random random = {5};
    char costs[1 << 14];
    for (int frame = 0; frame < FRAMES; frame++) {
        rig_agent* render = &played->agents[0];
        render->counter = frame % 70 == 69 ? khora_random_between(&random, 0.5f, 3) : render->counter;
        render->scale[GPU] = render->counter * rig_noise(&random, 0.04f);
        played->agents[1].scale[CPU] = (frame / 100 % 2 == 0 ? 1.0f : 2.5f) * rig_noise(&random, 0.04f);
        played->agents[1].menu.stalled = frame / 20 == 11;
        if (frame == 300) {
            khora_pin(runtime, "render", "Lane@2", nullptr);
            khora_feed_sensors(runtime, &(khora_sensors){.heat = 0.9f});
            rig_offer(render, "Late", 0.7f, 1, 3);
        } else if (frame == 400) {
            khora_pin(runtime, "render", nullptr, nullptr);
            khora_bound(runtime, "render", 0.3f, 1, nullptr);
            khora_set_weight(runtime, "render", 2, nullptr);
            khora_announce_cut(runtime);
            khora_announce_spawn(runtime, "render", 1.5f, nullptr);
            assert_int_equal(
                khora_import_costs(runtime, costs, khora_export_costs(runtime, costs, sizeof costs), nullptr), 0);
        } else if (frame == 550) {
            khora_remove_agent(runtime, played->agents[1].id, nullptr);
        }
        rig_frame(&played->machine);
    }
}

khora_result write_log(game* played, const char* path) {
    create_game(played, KHORA_QUALITY_AUTO);
    khora_log_writer* writer = khora_log_writer_open(played->machine.runtime, path, nullptr);
    assert_non_null(writer);
    assert_true(rig_add_agents(&played->machine, nullptr));
    play(played);
    khora_runtime_destroy(played->machine.runtime);
    return khora_log_writer_close(writer, nullptr);
}

char* read_text(const char* path) {
    FILE* file = fopen(path, "rb");
    assert_non_null(file);
    char* text = nullptr;
    size_t capacity = 0;
    assert_true(getdelim(&text, &capacity, '\0', file) > 0);
    fclose(file);
    return text;
}

char* fresh_log() {
    game played;
    assert_int_equal(write_log(&played, LOG), KHORA_OK);
    return read_text(LOG);
}
