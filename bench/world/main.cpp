// The world beside EnTT and plain arrays. Each case is written once, and run on both in turn.
#include "support/support.h"

#include <khora/scene.h>

#include <entt/entity/registry.hpp>

#include <algorithm>
#include <array>
#include <vector>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace {

struct position {
    float x, y, z;
};
struct velocity {
    float x, y, z;
};
struct health {
    float points;
};
KHORA_COMPONENT(position)
KHORA_COMPONENT(velocity)
KHORA_COMPONENT(health)

constexpr size_t rounds = 15;
constexpr size_t million = 1000000;
constexpr size_t hundred_thousand = 100000;

struct ours {
    using id = khora_entity;
    khora_world* world = khora_world_create(nullptr, nullptr);

    ours() = default;
    ours(const ours&) = delete;
    ours& operator=(const ours&) = delete;
    ~ours() {
        khora_world_destroy(world);
    }
    id create(position p, velocity v) const {
        const std::array values = {position_value(&p), velocity_value(&v)};
        return khora_entity_create(world, values.data(), 2, nullptr);
    }
    void destroy(id entity) const {
        khora_entity_destroy(world, entity);
    }
    bool alive(id entity) const {
        return khora_entity_is_alive(world, entity);
    }
    const position& get(id entity) const {
        return *position_get(world, entity);
    }
    void add(id entity, health value) const {
        health_set(world, entity, &value);
    }
    void remove(id entity) const {
        health_remove(world, entity);
    }
    bool has(id entity) const {
        return health_has(world, entity);
    }
};

struct theirs {
    using id = entt::entity;
    entt::registry registry;

    id create(position p, velocity v) {
        const id entity = registry.create();
        registry.emplace<position>(entity, p);
        registry.emplace<velocity>(entity, v);
        return entity;
    }
    void destroy(id entity) {
        registry.destroy(entity);
    }
    bool alive(id entity) const {
        return registry.valid(entity);
    }
    const position& get(id entity) const {
        return registry.get<position>(entity);
    }
    void add(id entity, health value) {
        registry.emplace<health>(entity, value);
    }
    void remove(id entity) {
        registry.erase<health>(entity);
    }
    bool has(id entity) const {
        return registry.all_of<health>(entity);
    }
};

template <typename Work> double nanoseconds_each(size_t count, Work work) {
    const int64_t start = khora_now(nullptr);
    work();
    return static_cast<double>(khora_now(nullptr) - start) / static_cast<double>(count);
}

template <typename Item> void shuffle(std::vector<Item>& items) {
    khora_random random = {1};
    for (size_t i = 1; i < items.size(); i++) {
        std::swap(items[i], items[khora_random_below(&random, static_cast<int>(i) + 1)]);
    }
}

// A fresh world of entities whose x is their number.
template <typename World> struct population : World {
    std::vector<typename World::id> entities;
    double creation_time = 0;

    explicit population(size_t count) : entities(count) {
        fill();
    }
    void fill() {
        creation_time = nanoseconds_each(entities.size(), [&] {
            for (size_t i = 0; i < entities.size(); i++) {
                entities[i] = this->create({static_cast<float>(i), 0, 0}, {1, 2, 3});
            }
        });
    }
    void check_positions() const {
        uint64_t sum = 0;
        for (auto entity : entities) {
            sum += static_cast<uint32_t>(this->get(entity).x);
        }
        bench_require(sum == entities.size() * (entities.size() - 1) / 2, "positions add up");
    }
};

// Both start on memory that is new to the process. Left alone, malloc would keep small blocks from the round before
// and give back large ones, so that only one side paid for page faults.
template <typename World> double time_create() {
#ifdef __GLIBC__
    malloc_trim(0);
#endif
    const population<World> world(million);
    world.check_positions();
    return world.creation_time;
}

// Both start on memory that they have used before.
template <typename World> double time_create_again() {
    population<World> world(million);
    for (auto entity : world.entities) {
        world.destroy(entity);
    }
    world.fill();
    world.check_positions();
    return world.creation_time;
}

template <typename World, bool shuffled> double time_destroy() {
    population<World> world(million);
    if (shuffled) {
        shuffle(world.entities);
    }
    const double time = nanoseconds_each(million, [&] {
        for (auto entity : world.entities) {
            world.destroy(entity);
        }
    });
    bench_require(std::ranges::none_of(world.entities, [&](auto entity) { return world.alive(entity); }),
                  "all are dead");
    return time;
}

template <typename World> double time_get() {
    population<World> world(hundred_thousand);
    shuffle(world.entities);
    world.check_positions();
    return nanoseconds_each(hundred_thousand, [&] { world.check_positions(); });
}

template <typename World> double time_add_remove() {
    population<World> world(hundred_thousand);
    auto has = [&](auto entity) { return world.has(entity); };
    double time = nanoseconds_each(hundred_thousand, [&] {
        for (auto entity : world.entities) {
            world.add(entity, {100});
        }
    });
    bench_require(std::ranges::all_of(world.entities, has), "all have the component");
    time += nanoseconds_each(hundred_thousand, [&] {
        for (auto entity : world.entities) {
            world.remove(entity);
        }
    });
    bench_require(std::ranges::none_of(world.entities, has), "none has the component");
    world.check_positions();
    return time;
}

template <typename Ours, typename Peer>
void compare(const bench_run& run, const char* name, const char* unit, Ours our_round, Peer peer_round,
             const char* peer_name) {
    if (!bench_wants(&run, name)) {
        return;
    }
    std::array<double, rounds> our_times{};
    std::array<double, rounds> peer_times{};
    for (size_t i = 0; i < rounds; i++) {
        our_times[i] = our_round();
        peer_times[i] = peer_round();
    }
    bench_report(&run, name, unit, bench_median(our_times.data(), rounds), bench_median(peer_times.data(), rounds),
                 peer_name);
}

void integrate(position* positions, const velocity* velocities, size_t count) {
    for (size_t i = 0; i < count; i++) {
        positions[i].x += velocities[i].x;
        positions[i].y += velocities[i].y;
        positions[i].z += velocities[i].z;
    }
}

void compare_iteration(const bench_run& run) {
    const population<ours> world(million);
    const khora_filter filter = {.with = {position_key(), velocity_key()}};
    const khora_query* query = khora_query_create(world.world, &filter, nullptr);
    std::vector<position> positions(million);
    std::vector<velocity> velocities(million, {1, 2, 3});
    auto by_query = [&] {
        for (khora_chunk chunk = khora_query_edit(world.world, query); khora_chunk_next(&chunk);) {
            integrate(position_edit_column(&chunk), velocity_column(&chunk), chunk.count);
        }
    };
    auto by_array = [&] { integrate(positions.data(), velocities.data(), million); };
    compare(
        run, "iterate", "ns", [&] { return nanoseconds_each(million, by_query); },
        [&] { return nanoseconds_each(million, by_array); }, "plain arrays");
    for (size_t i = 0; i < million; i++) {
        bench_require(world.get(world.entities[i]).z == positions[i].z, "both moved as far");
    }
}

// The peer is the usual flat hierarchy: arrays with parents first, and a dirty flag that is handed down.
struct flat_hierarchy {
    std::vector<size_t> parents; // A root is its own parent.
    std::vector<khora_transform> locals;
    std::vector<khora_mat4> matrices;
    std::vector<uint8_t> dirty;

    void update() {
        for (size_t i = 0; i < parents.size(); i++) {
            dirty[i] |= dirty[parents[i]];
            if (dirty[i] != 0) {
                const khora_mat4 local = khora_mat4_compose(locals[i].position, locals[i].rotation, locals[i].scale);
                matrices[i] = parents[i] != i ? khora_mat4_multiply(matrices[parents[i]], local) : local;
            }
        }
        std::ranges::fill(dirty, 0);
    }
};

// Times moving some of 100,000 entities and updating, on one thread. With `moving` 1 it is the first root that moves.
void compare_hierarchy(const bench_run& run, const char* name, size_t moving, size_t (*parent_of)(size_t)) {
    const ours world;
    const khora_transform start = {{0.25f, 0, 0}, khora_quat_identity(), {1, 1, 1}};
    flat_hierarchy flat = {{},
                           {hundred_thousand, start},
                           std::vector<khora_mat4>(hundred_thousand),
                           std::vector<uint8_t>(hundred_thousand, 1)};
    std::vector<khora_entity> entities;
    std::vector<size_t> movers;
    for (size_t i = 0; i < hundred_thousand; i++) {
        const khora_component_value value = khora_transform_value(&start);
        entities.push_back(khora_entity_create(world.world, &value, 1, nullptr));
        khora_set_parent(world.world, entities[i], parent_of(i) != i ? entities[parent_of(i)] : khora_entity{},
                         nullptr);
        flat.parents.push_back(parent_of(i));
        movers.push_back(i);
    }
    if (moving > 1) {
        shuffle(movers);
    }
    movers.resize(moving);
    auto by_world = [&] {
        for (const size_t i : movers) {
            khora_transform_edit(world.world, entities[i])->position.x += 1;
        }
        khora_update_transforms(world.world, nullptr);
    };
    auto by_array = [&] {
        for (const size_t i : movers) {
            flat.locals[i].position.x += 1;
            flat.dirty[i] = 1;
        }
        flat.update();
    };
    by_world();
    by_array();
    compare(
        run, name, "us", [&] { return nanoseconds_each(1000, by_world); },
        [&] { return nanoseconds_each(1000, by_array); }, "sorted arrays with dirty flags");
    for (size_t i = 0; i < hundred_thousand; i++) {
        const khora_mat4 matrix = khora_world_transform_get(world.world, entities[i])->matrix;
        bench_require(matrix.columns[3].x == flat.matrices[i].columns[3].x, "world matrices agree");
    }
}

} // namespace

int main(int argument_count, char** arguments) {
    const bench_run run = {"world", argument_count, arguments};
    compare_iteration(run);
    compare(run, "create", "ns", time_create<ours>, time_create<theirs>, "EnTT");
    compare(run, "create-again", "ns", time_create_again<ours>, time_create_again<theirs>, "EnTT");
    compare(run, "destroy", "ns", time_destroy<ours, false>, time_destroy<theirs, false>, "EnTT");
    compare(run, "destroy-shuffled", "ns", time_destroy<ours, true>, time_destroy<theirs, true>, "EnTT");
    compare(run, "get", "ns", time_get<ours>, time_get<theirs>, "EnTT");
    compare(run, "add-remove", "ns", time_add_remove<ours>, time_add_remove<theirs>, "EnTT");
    compare_hierarchy(run, "hierarchy-deep", 1, [](size_t i) { return i > 0 ? i - 1 : 0; });
    compare_hierarchy(run, "hierarchy-wide", 1, [](size_t) { return size_t{0}; });
    compare_hierarchy(run, "hierarchy-few-moving", 100, [](size_t i) { return i - i % 20 + i % 20 / 2; });
    compare_hierarchy(run, "hierarchy-tenth-moving", 10000, [](size_t i) { return i; });
    return 0;
}
