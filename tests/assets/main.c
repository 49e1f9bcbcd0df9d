#include "fixture.h"

int main() {
    return run_store_tests() + run_geometry_tests() + run_scene_tests() + run_material_tests() + run_image_tests() +
               run_file_tests() + run_refusal_tests() + run_sample_tests() >
           0;
}
