// A user of the installed telemetry: its log must replay.
#include <khora/telemetry.h>

int main() {
    khora_runtime* runtime = khora_runtime_create(nullptr, nullptr);
    khora_log_writer* log = khora_log_writer_open(runtime, "user.jsonl", nullptr);
    khora_runtime_frame(runtime, nullptr);
    khora_runtime_destroy(runtime);
    return khora_log_writer_close(log, nullptr) != KHORA_OK ||
           khora_replay_log("user.jsonl", nullptr, nullptr) != KHORA_OK;
}
