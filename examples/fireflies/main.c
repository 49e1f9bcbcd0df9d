// fireflies [LEVEL.gltf]
#include "game.h"

int main(int count, char** arguments) {
    game g = {};
    khora_engine* engine = khora_engine_create(&(khora_engine_desc){"Fireflies", .shadow.distance = 60}, &g.error);
    bool started = engine != nullptr && start_game(&g, engine, count > 1 ? arguments[1] : nullptr);
    while (started && khora_engine_next_frame(engine, &g.error) == KHORA_PENDING) {
        khora_engine_capture_pointer(engine, khora_is_down(khora_engine_input(engine), KHORA_MOUSE_LEFT));
        if (khora_was_pressed(khora_engine_input(engine), KHORA_KEY_ESCAPE)) {
            khora_engine_quit(engine);
        }
    }
    khora_engine_destroy(engine);
    if (g.error.code != KHORA_OK) {
        khora_log(nullptr, KHORA_LOG_ERROR, "%s", g.error.message);
    }
    return g.error.code != KHORA_OK;
}
