// Errors and log lines.
#include <khora/base.h>

#include <stdarg.h>
#include <stdio.h>

const char* khora_result_text(khora_result result) {
    static const char* const texts[] = {
        [KHORA_OK] = "success",
        [KHORA_PENDING] = "still under way",
        [KHORA_ERROR_MISUSE] = "misuse of the API",
        [KHORA_ERROR_OUT_OF_MEMORY] = "out of memory",
        [KHORA_ERROR_LIMIT] = "a limit was reached",
        [KHORA_ERROR_MISSING_SERVICE] = "a service is missing",
        [KHORA_ERROR_MISSING_DATA] = "a slot is missing",
        [KHORA_ERROR_IO] = "input or output failed",
        [KHORA_ERROR_FORMAT] = "invalid input",
        [KHORA_ERROR_UNSUPPORTED] = "not supported",
        [KHORA_ERROR_DEVICE] = "a device failed",
        [KHORA_ERROR_FAILED] = "failed",
    };
    return (unsigned)result < (unsigned)KHORA_COUNT(texts) ? texts[result] : "unknown result";
}

static void hide_control_characters(char* text) {
    for (unsigned char* letter = (unsigned char*)text; *letter != 0; letter++) {
        // U+0080 to U+009F are control characters too.
        if (letter[0] == 0xC2 && letter[1] >= 0x80 && letter[1] <= 0x9F) {
            letter[0] = '?';
            letter[1] = '?';
        } else if (*letter < ' ' || *letter == 0x7F) {
            *letter = '?';
        }
    }
}

// A message that fills its buffer may end in part of a character, so a last one of several bytes is left out.
static void tidy(char* text, size_t size, int wanted_length) {
    if (wanted_length >= (int)size) {
        char* last = text + size - 2;
        for (int i = 0; i < 3 && ((unsigned char)*last & 0xC0) == 0x80; i++) {
            last--;
        }
        if ((unsigned char)*last >= 0xC0) {
            *last = '\0';
        }
    }
    hide_control_characters(text);
}

khora_result khora_fail(khora_error* error, khora_result code, const char* format, ...) {
    if (error != nullptr) {
        khora_error filled = {.code = code};
        va_list arguments;
        va_start(arguments, format);
        int length = vsnprintf(filled.message, sizeof filled.message, format, arguments);
        va_end(arguments);
        tidy(filled.message, sizeof filled.message, length);
        *error = filled;
    }
    return code;
}

void khora_log(const khora_logger* logger, khora_log_level level, const char* format, ...) {
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    tidy(message, sizeof message, length);
    if (logger != nullptr && logger->write != nullptr) {
        logger->write(logger->context, level, message);
    } else if (level != KHORA_LOG_INFO) {
        fprintf(stderr, "khora: %s: %s\n", level == KHORA_LOG_ERROR ? "error" : "warning", message);
    }
}
