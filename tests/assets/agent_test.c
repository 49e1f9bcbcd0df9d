// The assets agent: background loads, uploads, cancelling and reloading.
#include "fixture.h"

#include <sched.h>
#include <stdio.h>

#define NODES(nodes) "'images':[{'uri':'image.png'}],'textures':[{'source':0}],'materials':[{'emissiveTexture':{'index':0}}],'buffers':[{'uri':'a.bin','byteLength':36}],'bufferViews':[{'buffer':0,'byteLength':36}]," TRIANGLE_MESH ",'nodes':[" nodes "]"

// Stands in for the GPU: an image takes many calls.
typedef struct fake_gpu {
    size_t image_bytes;
    size_t sent;
    size_t sent_this_frame;
    int finished[KHORA_ASSET_KIND_COUNT];
    bool broken;
} fake_gpu;

typedef struct stage {
    fixture* test;
    khora_world* world;
    khora_runtime* runtime;
    khora_agent_id agent;
    _Atomic int64_t time;
    fake_gpu gpu;
} stage;

static khora_result upload(void* state, khora_asset_kind kind, khora_asset, size_t* budget, khora_error* error) {
    fake_gpu* gpu = state;
    if (gpu->broken) {
        return khora_fail(error, KHORA_ERROR_DEVICE, "the GPU is full");
    }
    if (kind == KHORA_ASSET_IMAGE && gpu->sent < gpu->image_bytes) {
        gpu->sent += *budget;
        gpu->sent_this_frame += *budget;
        *budget = 0;
        return KHORA_PENDING;
    }
    assert_true(kind == KHORA_ASSET_IMAGE || gpu->finished[kind - 1] > 0);
    gpu->finished[kind]++;
    return KHORA_OK;
}

static int64_t read_time(void* scene) {
    return ((stage*)scene)->time;
}

static void write_image(fixture* test, uint8_t red) {
    khora_image image = {.width = 1, .height = 1, .pixels = (uint8_t[]){red, 0, 0, 255}};
    assert_int_equal(khora_image_save(&image, path_in(test, "image.png"), nullptr), KHORA_OK);
}

static void add_agent(stage* scene) {
    scene->agent = khora_add_assets_agent(scene->runtime, &(khora_assets_agent_desc){scene->test->assets}, nullptr);
    assert_int_not_equal(scene->agent.generation, 0);
}

static void open_stage(stage* scene, fixture* test, int threads) {
    *scene = (stage){.test = test, .world = khora_world_create(nullptr, nullptr)};
    khora_runtime_desc desc = {.threads = threads,
                               .world = scene->world,
                               .allocator = test_allocator_hooks(&test->allocator),
                               .clock = {.now = read_time, .context = scene}};
    desc.no_threads = threads == 1;
    scene->runtime = khora_runtime_create(&desc, nullptr);
    add_agent(scene);
    khora_asset_uploader_put(khora_runtime_context(scene->runtime)->services,
                             &(khora_asset_uploader){upload, &scene->gpu});
    write_image(test, 1);
    write_bytes(test, "a.bin", triangle, sizeof triangle);
    write_gltf(test, "model.gltf", NODES("{'name':'kept','mesh':0,'children':[1]},{'name':'dropped'}"));
}

static void close_stage(stage* scene) {
    khora_runtime_destroy(scene->runtime);
    khora_world_destroy(scene->world);
}

static void run_frame(stage* scene) {
    scene->time += 100000000;
    scene->gpu.sent_this_frame = 0;
    assert_int_equal(khora_runtime_frame(scene->runtime, nullptr), KHORA_OK);
    assert_int_equal(khora_agent_outcome(scene->runtime, scene->agent), KHORA_OUTCOME_COMPLETED);
    sched_yield();
}

static khora_asset request(stage* scene, const char* name) {
    return khora_model_request(scene->test->assets, path_in(scene->test, name), nullptr);
}

static khora_load_state state_of(const stage* scene, khora_asset model) {
    return khora_model_status(scene->test->assets, model).state;
}

static void run_until(stage* scene, khora_asset model, khora_load_state least) {
    while (state_of(scene, model) < least) {
        run_frame(scene);
    }
}

static void check_streaming(fixture* test, int threads) {
    stage scene;
    open_stage(&scene, test, threads);
    scene.gpu.image_bytes = 32 << 20;
    khora_asset model = request(&scene, "model.gltf");
    assert_int_equal(request(&scene, "model.gltf").generation, model.generation);
    assert_int_equal(state_of(&scene, model), KHORA_LOAD_QUEUED);
    khora_spawn_model(scene.world, test->assets, &(khora_spawn_desc){.model = model}, nullptr);

    khora_asset_cursor cursor = {};
    khora_asset_change change;
    for (float progress = 0; state_of(&scene, model) != KHORA_LOAD_READY;) {
        assert_null(khora_model_get(test->assets, model));
        assert_false(khora_next_asset_change(test->assets, &cursor, &change));
        assert_int_equal(khora_entity_count(scene.world), 1);
        run_frame(&scene);
        assert_true(scene.gpu.sent_this_frame <= 4 << 20);
        assert_true(khora_model_status(test->assets, model).progress >= progress);
        progress = khora_model_status(test->assets, model).progress;
    }
    assert_true(khora_model_status(test->assets, model).progress == 1);
    assert_memory_equal(scene.gpu.finished, ((int[]){1, 2, 1}), 3 * sizeof(int));
    assert_true(khora_renderable_has(scene.world, khora_find_entity(scene.world, "kept")));
    int changes = 0;
    while (khora_next_asset_change(test->assets, &cursor, &change)) {
        changes++;
    }
    assert_int_equal(changes, 5);
    close_stage(&scene);
    reopen_store(test, (khora_assets_desc){});
}

static void a_model_streams_in_within_the_budget(void** state) {
    check_streaming(*state, 1);
    check_streaming(*state, 4);
}

static void failures_show_in_the_status_and_can_be_retried(void** state) {
    fixture* test = *state;
    stage scene;
    open_stage(&scene, test, 2);
    khora_asset missing = request(&scene, "later.gltf");
    run_until(&scene, missing, KHORA_LOAD_READY);
    assert_int_equal(state_of(&scene, missing), KHORA_LOAD_FAILED);
    assert_contains(khora_model_status(test->assets, missing).error->message, "later.gltf: No such file");

    write_gltf(test, "later.gltf", NODES(""));
    scene.gpu.broken = true;
    khora_asset retried = request(&scene, "later.gltf");
    run_until(&scene, retried, KHORA_LOAD_READY);
    assert_contains(khora_model_status(test->assets, retried).error->message, "later.gltf: the GPU is full");
    close_stage(&scene);
}

// Whatever happens to a load at whichever point, it ends in the state asked for and nothing leaks.
static void loads_survive_being_interrupted(void** state) {
    fixture* test = *state;
    stage scene;
    open_stage(&scene, test, 3);
    khora_random random = {3};
    for (int round = 0; round < 200; round++) {
        scene.gpu = (fake_gpu){.image_bytes = 1 << 20, .finished = {1, 1}};
        khora_asset model = request(&scene, "model.gltf");
        run_until(&scene, model, (khora_load_state)(KHORA_LOAD_QUEUED + khora_random_below(&random, 3)));
        int action = khora_random_below(&random, 4);
        if (action == 0) {
            khora_model_cancel(test->assets, model);
            run_frame(&scene);
            assert_int_equal(state_of(&scene, model), KHORA_LOAD_CANCELLED);
        } else if (action == 1) {
            khora_asset_release(test->assets, khora_model_load(test->assets, test->path, nullptr, nullptr));
            assert_int_equal(state_of(&scene, model), KHORA_LOAD_READY);
        } else if (action == 2) {
            assert_int_equal(khora_remove_agent(scene.runtime, scene.agent, nullptr), KHORA_OK);
            add_agent(&scene);
            run_until(&scene, model, KHORA_LOAD_READY);
            assert_int_equal(state_of(&scene, model), KHORA_LOAD_READY);
        }
        khora_asset_release(test->assets, model);
        assert_int_equal(state_of(&scene, model), KHORA_LOAD_NONE);
    }
    close_stage(&scene);
    assert_int_equal(test->log.count, 0);
}

static void many_models_load_together(void** state) {
    fixture* test = *state;
    stage scene;
    open_stage(&scene, test, 3);
    khora_asset models[150];
    for (int i = 0; i < KHORA_COUNT(models); i++) {
        char name[32];
        snprintf(name, sizeof name, "%d.gltf", i);
        write_gltf(test, name, NODES("{}"));
        models[i] = request(&scene, name);
    }
    for (int i = 0; i < KHORA_COUNT(models); i++) {
        run_until(&scene, models[i], KHORA_LOAD_READY);
        assert_int_equal(khora_model_get(test->assets, models[i])->counts.triangles, 1);
    }
    close_stage(&scene);
}

static void run_until_reloaded(stage* scene, khora_asset model) {
    for (uint64_t version = khora_asset_version(scene->test->assets, model);
         khora_asset_version(scene->test->assets, model) == version;) {
        run_frame(scene);
        assert_int_equal(state_of(scene, model), KHORA_LOAD_READY);
    }
}

static void a_changed_file_reloads_in_place(void** state) {
    fixture* test = *state;
    stage scene;
    open_stage(&scene, test, 2);
    khora_world* world = scene.world;
    khora_asset image = load_file(test, "model.gltf")->images[0];
    khora_entity root = khora_spawn_model(world, test->assets, &(khora_spawn_desc){.model = test->loaded}, nullptr);
    khora_entity kept = khora_find_entity(world, "kept");
    khora_entity dropped = khora_find_entity(world, "dropped");
    khora_entity attached = khora_entity_create(world, nullptr, 0, nullptr);
    khora_set_parent(world, attached, dropped, nullptr);
    khora_renderable_edit(world, kept)->hidden = true;

    write_image(test, 2);
    run_until_reloaded(&scene, test->loaded);
    assert_int_equal(khora_image_get(test->assets, image)->pixels[0], 2);
    assert_true(khora_entity_equals(khora_parent(world, attached), dropped));

    write_bytes(test, "model.gltf", "{", 1);
    while (test->log.count == 0) {
        run_frame(&scene);
    }
    assert_int_equal(test_log_count(&test->log, "the last good version stays"), 1);
    assert_int_equal(khora_model_get(test->assets, test->loaded)->node_count, 2);

    write_gltf(test, "model.gltf",
               NODES("{'name':'kept','mesh':0,'translation':[1,2,3]},{'name':'new','children':[0]}"));
    run_until_reloaded(&scene, test->loaded);
    ASSERT_FLOATS(&khora_transform_get(world, kept)->position, 1, 2, 3);
    assert_true(khora_renderable_get(world, kept)->hidden);
    assert_string_equal(khora_entity_name(world, khora_parent(world, kept)), "new");
    assert_false(khora_entity_is_alive(world, dropped));
    assert_true(khora_entity_equals(khora_parent(world, attached), root));
    close_stage(&scene);
}

static void watching_files_allocates_nothing(void** state) {
    fixture* test = *state;
    stage scene;
    open_stage(&scene, test, 1);
    run_until(&scene, request(&scene, "model.gltf"), KHORA_LOAD_READY);
    long calls = test->allocator.calls;
    for (int frame = 0; frame < 50; frame++) {
        run_frame(&scene);
    }
    assert_int_equal(test->allocator.calls, calls);
    close_stage(&scene);
}

int main() {
    const struct CMUnitTest tests[] = {
        ASSET_TEST(a_model_streams_in_within_the_budget), ASSET_TEST(failures_show_in_the_status_and_can_be_retried),
        ASSET_TEST(loads_survive_being_interrupted),      ASSET_TEST(many_models_load_together),
        ASSET_TEST(a_changed_file_reloads_in_place),      ASSET_TEST(watching_files_allocates_nothing),
    };
    return cmocka_run_group_tests_name("assets agent", tests, nullptr, nullptr);
}
