// Rendering, by its pixels. Lighting against the glTF specification is in tests/pixels.
#include "canvas.h"

int main(int count, char** arguments) {
    if (count > 1) {
        cmocka_set_test_filter(arguments[1]);
    }
    return run_geometry_tests() + run_materials_tests() + run_effects_tests() + run_scene_tests() + run_lanes_tests() >
           0;
}
