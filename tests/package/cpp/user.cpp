// A user in C++. The macros that declare a component and a slot must work here too.
#include <khora/draw.h>
#include <khora/khora.h>
#include <khora/telemetry.h>

struct health {
    float points;
};
KHORA_COMPONENT(health)

struct wind {
    float speed;
};
KHORA_SLOT(wind)

int main() {
    khora_world* world = khora_world_create(nullptr, nullptr);
    const health full{100};
    const khora_component_value value = health_value(&full);
    const khora_entity orc = khora_entity_create(world, &value, 1, nullptr);
    const bool kept = health_get(world, orc)->points == full.points;
    khora_world_destroy(world);
    return kept ? 0 : 1;
}
