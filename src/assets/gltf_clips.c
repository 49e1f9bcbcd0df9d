// Animation clips.
#include "assets/gltf_reader.h"

typedef struct clip_sampler {
    khora_gltf_accessor* input;
    khora_gltf_accessor* output;
    khora_interpolation interpolation;
} clip_sampler;

static clip_sampler read_sampler(khora_gltf* gltf, khora_json json) {
    static const char* const interpolations[] = {"LINEAR", "STEP", "CUBICSPLINE", nullptr};
    clip_sampler sampler = {.input = khora_gltf_accessor_of(gltf, json, "input")};
    sampler.output = khora_gltf_accessor_of(gltf, json, "output");
    sampler.interpolation = (khora_interpolation)khora_gltf_choice(gltf, json, "interpolation", interpolations, 0);
    return sampler;
}

static int value_width(const khora_gltf* gltf, int node, khora_channel_path path) {
    if (path != KHORA_CHANNEL_WEIGHTS) {
        return path == KHORA_CHANNEL_ROTATION ? 4 : 3;
    }
    int mesh = gltf->model->nodes[node].mesh;
    return mesh >= 0 ? gltf->out.meshes[mesh].target_count : 0;
}

static const float* read_times(khora_gltf* gltf, khora_gltf_accessor* input) {
    const float* times = khora_gltf_floats(gltf, input, "a sampler's \"input\"", 1, 1);
    for (size_t i = 1; times != nullptr && !input->cache.has_rising_times && i < input->elements.count; i++) {
        if (times[i] < times[i - 1]) {
            KHORA_GLTF_INVALID(gltf, "the times in accessors[%d] go backwards at key %zu", input->index, i);
            return nullptr;
        }
    }
    input->cache.has_rising_times = true;
    return times;
}

static void read_keys(khora_gltf* gltf, clip_sampler sampler, khora_channel* channel) {
    khora_gltf_accessor* input = sampler.input;
    khora_gltf_accessor* output = sampler.output;
    channel->interpolation = sampler.interpolation;
    if (input == nullptr || output == nullptr) {
        KHORA_GLTF_INVALID(gltf, "a sampler lacks its \"input\" or \"output\"");
        return;
    }
    int components = channel->path == KHORA_CHANNEL_WEIGHTS ? 1 : channel->width;
    uint64_t per_key = (uint64_t)(channel->width / components);
    per_key *= channel->interpolation == KHORA_INTERPOLATION_CUBIC ? 3 : 1;
    if (output->elements.count != per_key * input->elements.count) {
        KHORA_GLTF_INVALID(gltf, "the %u values in accessors[%d] do not match the %u times in accessors[%d]",
                           output->elements.count, output->index, input->elements.count, input->index);
    }
    channel->key_count = (int)input->elements.count;
    channel->times = read_times(gltf, input);
    channel->values = khora_gltf_floats(gltf, output, "a sampler's \"output\"", components, 0);
}

// False for a channel that moves nothing known here, such as one that an extension defines.
static bool read_channel(khora_gltf* gltf, khora_json json, const clip_sampler* samplers, int sampler_count,
                         khora_channel* channel) {
    static const char* const paths[] = {"translation", "rotation", "scale", "weights", nullptr};
    khora_json target = khora_gltf_object(gltf, json, "target");
    int sampler = khora_gltf_required_index(gltf, json, "sampler", sampler_count);
    int node = khora_gltf_index(gltf, target, "node", gltf->model->node_count);
    int path = khora_json_choice(khora_json_member(target, "path"), paths);
    if (sampler < 0 || node < 0 || path < 0) {
        return false;
    }
    *channel = (khora_channel){.node = node, .path = (khora_channel_path)path};
    channel->width = value_width(gltf, node, channel->path);
    if (channel->width > 0) {
        read_keys(gltf, samplers[sampler], channel);
    }
    return channel->times != nullptr;
}

static void read_clip(khora_gltf* gltf, khora_json json, khora_clip* clip) {
    khora_gltf_list list = khora_gltf_objects(gltf, json, "samplers");
    int sampler_count = list.count;
    clip_sampler* samplers = khora_gltf_scratch(gltf, sampler_count, sizeof *samplers);
    if (samplers == nullptr) {
        return;
    }
    for (int i = 0; i < sampler_count; i++) {
        samplers[i] = read_sampler(gltf, list.items[i]);
    }
    list = khora_gltf_objects(gltf, json, "channels");
    khora_channel* channels = khora_gltf_kept(gltf, list.count, sizeof *channels);
    clip->name = khora_gltf_name(gltf, json);
    clip->channels = channels;
    for (int i = 0; i < list.count && khora_gltf_going(gltf); i++) {
        khora_channel* channel = &channels[clip->channel_count];
        if (read_channel(gltf, list.items[i], samplers, sampler_count, channel)) {
            clip->duration = khora_max(clip->duration, channel->times[channel->key_count - 1]);
            clip->channel_count++;
        }
    }
}

void khora_gltf_read_clips(khora_gltf* gltf) {
    khora_gltf_list list = khora_gltf_objects(gltf, gltf->root, "animations");
    khora_clip* clips = khora_gltf_kept(gltf, list.count, sizeof *clips);
    for (int i = 0; khora_gltf_at(gltf, "animations", i, list.count); i++) {
        read_clip(gltf, list.items[i], &clips[i]);
    }
    gltf->model->clips = clips;
    gltf->model->clip_count = list.count;
    gltf->model->counts.animations = (uint64_t)list.count;
}
