// The learnt costs as bytes: a header, the anchors, and a hash of both. They are for the machine that wrote them, so
// they are in its byte order.
#include "gorna/live.h"

#include <string.h>

constexpr int COSTS_VERSION = 1;

typedef struct header {
    char magic[8];
    uint32_t version;
    uint32_t anchors;
} header;

typedef struct stored_anchor {
    uint64_t agent; // A hash of all that the costs depend on.
    uint32_t strategy;
    uint32_t resource;
    float ms;
    float samples;
    khora_counters counters;
} stored_anchor;

static const char magic[8] = {'K', 'H', 'O', 'R', 'A', 'C', 'S', 'T'};

static uint64_t hash_text(uint64_t seed, const char* text) {
    return khora_hash(seed, text, strlen(text) + 1);
}

static uint64_t fingerprint(const khora_member* member) {
    uint64_t hash = hash_text(0, member->name);
    for (int c = 0; c < member->counter_count; c++) {
        hash = hash_text(hash, member->pricing->counter_names[c]);
    }
    for (int s = 0; s < member->menu.count; s++) {
        hash = hash_text(hash, khora_option_of(member, s)->name);
    }
    return hash;
}

// Returns the count so far. With no `bytes` it only counts.
static uint32_t write_anchors(const khora_arbiter* arbiter, const khora_member* member, char* bytes, uint32_t count) {
    uint64_t agent = fingerprint(member);
    for (int resource = 0; resource < KHORA_RESOURCES; resource++) {
        float scale = arbiter->resources[resource].slowdown.value * member->pricing->accounts[resource].load.value;
        for (int s = 0; s < member->menu.count; s++) {
            const khora_evidence* evidence = &member->pricing->models[resource].evidence[s];
            for (int i = 0; i < evidence->count && bytes != nullptr; i++) {
                const khora_anchor* anchor = &evidence->anchors[i];
                stored_anchor stored = {agent, s, resource, anchor->ms * scale, anchor->samples, anchor->counters};
                memcpy(bytes + sizeof(header) + (count + i) * sizeof stored, &stored, sizeof stored);
            }
            count += evidence->count;
        }
    }
    return count;
}

static uint32_t write_all_anchors(const khora_arbiter* arbiter, char* bytes) {
    uint32_t count = 0;
    for (int i = 0; i < arbiter->priced_count; i++) {
        count = write_anchors(arbiter, arbiter->priced[i], bytes, count);
    }
    return count;
}

size_t khora_export_costs(khora_runtime* runtime, void* bytes, size_t capacity) {
    khora_controller* controller = khora_runtime_controller(runtime);
    khora_dcc_settle(controller);
    header head = {.version = COSTS_VERSION, .anchors = write_all_anchors(&controller->arbiter, nullptr)};
    size_t size = sizeof head + head.anchors * sizeof(stored_anchor);
    if (bytes != nullptr && size + sizeof(uint64_t) <= capacity) {
        memcpy(head.magic, magic, sizeof magic);
        memcpy(bytes, &head, sizeof head);
        write_all_anchors(&controller->arbiter, bytes);
        uint64_t hash = khora_hash(0, bytes, size);
        memcpy((char*)bytes + size, &hash, sizeof hash);
    }
    return size + sizeof(uint64_t);
}

static void read_anchors(khora_controller* controller, const khora_member* member, const char* bytes, uint32_t count) {
    uint64_t agent = fingerprint(member);
    bool any = false;
    for (uint32_t i = 0; i < count; i++) {
        stored_anchor stored;
        memcpy(&stored, bytes + sizeof(header) + i * sizeof stored, sizeof stored);
        if (stored.agent == agent) {
            float values[5 + KHORA_MAX_COUNTERS] = {(float)member->index, (float)stored.strategy,
                                                    (float)stored.resource, stored.ms, stored.samples};
            memcpy(&values[5], stored.counters.value, sizeof stored.counters.value);
            any |= khora_arbiter_apply(&controller->arbiter, KHORA_INPUT_ANCHOR, "", values,
                                       5 + member->counter_count) == KHORA_OK;
        }
    }
    if (any) {
        KHORA_APPLY(controller, KHORA_INPUT_OFFERED, "", (float)member->index);
    }
}

khora_result khora_import_costs(khora_runtime* runtime, const void* bytes, size_t size, khora_error* error) {
    header head;
    uint64_t hash;
    if (bytes == nullptr || size < sizeof head + sizeof hash || memcmp(bytes, magic, sizeof magic) != 0) {
        return khora_fail(error, KHORA_ERROR_FORMAT, "these bytes are not learnt costs");
    }
    size -= sizeof hash;
    memcpy(&head, bytes, sizeof head);
    memcpy(&hash, (const char*)bytes + size, sizeof hash);
    if (head.version != COSTS_VERSION) {
        return khora_fail(error, KHORA_ERROR_FORMAT, "the costs are of version %u, not %d", (unsigned)head.version,
                          COSTS_VERSION);
    }
    if (size - sizeof head != (uint64_t)head.anchors * sizeof(stored_anchor) || hash != khora_hash(0, bytes, size)) {
        return khora_fail(error, KHORA_ERROR_FORMAT, "the costs are damaged");
    }
    khora_controller* controller = khora_runtime_controller(runtime);
    khora_dcc_settle(controller);
    for (int i = 0; i < controller->arbiter.priced_count; i++) {
        read_anchors(controller, controller->arbiter.priced[i], bytes, head.anchors);
    }
    return KHORA_OK;
}
