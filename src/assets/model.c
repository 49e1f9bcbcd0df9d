// Finding the parts of a model by name.
#include <khora/model.h>

#include <string.h>

int khora_model_find_node(const khora_model* model, const char* name) {
    for (int i = 0; i < model->node_count; i++) {
        if (strcmp(model->nodes[i].name, name) == 0) {
            return i;
        }
    }
    return -1;
}

int khora_model_find_clip(const khora_model* model, const char* name) {
    for (int i = 0; i < model->clip_count; i++) {
        if (strcmp(model->clips[i].name, name) == 0) {
            return i;
        }
    }
    return -1;
}

int khora_model_find_variant(const khora_model* model, const char* name) {
    for (int i = 0; i < model->variant_count; i++) {
        if (strcmp(model->variants[i], name) == 0) {
            return i + 1;
        }
    }
    return 0;
}
