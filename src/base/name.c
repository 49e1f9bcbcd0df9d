#include "base/name.h"

#include <string.h>

khora_result khora_name_set(khora_name* name, const char* text, const char* owner, khora_error* error) {
    if (text == nullptr || text[0] == '\0') {
        return khora_fail(error, KHORA_ERROR_MISUSE, "%s needs a name", owner);
    }
    size_t length = strlen(text);
    if (length >= sizeof name->text) {
        return khora_fail(error, KHORA_ERROR_LIMIT, "the name of %s has at most %d bytes, but \"%.200s\" has %zu",
                          owner, KHORA_NAME_SIZE - 1, text, length);
    }
    memcpy(name->text, text, length + 1);
    return KHORA_OK;
}
