// JSON values as glTF and its extensions use them.
#include "assets/json.h"

#include <float.h>
#include <math.h>
#include <string.h>

static bool read_float(khora_json value, void* out) {
    double number = 0;
    if (!khora_json_number(value, &number)) {
        return false;
    }
    // Exporters write FLT_MAX with few digits, which can round to just past it.
    float narrowed = fabs(number) <= FLT_MAX ? (float)number : (float)copysign(FLT_MAX, number);
    memcpy(out, &narrowed, sizeof narrowed);
    return true;
}

bool khora_json_floats(khora_json value, void* floats, size_t count) {
    if (count == 1 && read_float(value, floats)) {
        return true;
    }
    bool valid = khora_json_count(value) == count;
    char* next = floats;
    for (khora_json_cursor item = khora_json_each(value); valid && khora_json_next(&item); next += sizeof(float)) {
        valid = !item.in_object && read_float(item.value, next);
    }
    return valid;
}

bool khora_json_integer(khora_json value, int64_t least, int64_t most, int64_t* integer) {
    double number = 0;
    if (!khora_json_number(value, &number) || number < (double)least || number > (double)most ||
        number != (double)(int64_t)number) {
        return false;
    }
    *integer = (int64_t)number;
    return true;
}

int khora_json_choice(khora_json value, const char* const* choices) {
    const char* text = khora_json_string(value, nullptr);
    for (int i = 0; text != nullptr && choices[i] != nullptr; i++) {
        if (strcmp(text, choices[i]) == 0) {
            return i;
        }
    }
    return -1;
}
