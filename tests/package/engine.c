// A user of the installed engine: a red box must fill the middle of its picture.
#include <khora/khora.h>

int main() {
    khora_engine_desc desc = {.headless = true, .width = 9, .height = 9, .runtime.gorna.quality = KHORA_QUALITY_MAX};
    khora_engine* engine = khora_engine_create(&desc, nullptr);
    if (engine == nullptr) {
        return 1;
    }
    khora_add_camera(engine, (khora_vec3){0, 0, 2}, (khora_vec3){});
    khora_add_shape(engine, &(khora_shape){}, &(khora_material){.color = {1, 0, 0}, .unlit = true}, (khora_vec3){});
    const khora_image* picture = khora_engine_picture(engine, nullptr);
    size_t middle = 4 * (size_t)(9 * 4 + 4);
    bool red = picture != nullptr && picture->pixels[middle] > 200 && picture->pixels[middle + 2] < 100;
    khora_engine_destroy(engine);
    return !red;
}
