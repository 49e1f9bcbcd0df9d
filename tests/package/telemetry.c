// A user of the installed telemetry: its log must replay.
#include <khora/telemetry.h>

int main(void) {
    khora_runtime* runtime = khora_runtime_create(NULL, NULL);
    khora_log_writer* log = khora_log_writer_open(runtime, "user.jsonl", NULL);
    khora_runtime_frame(runtime, NULL);
    khora_runtime_destroy(runtime);
    return khora_log_writer_close(log, NULL) != KHORA_OK || khora_replay_log("user.jsonl", NULL, NULL) != KHORA_OK;
}
