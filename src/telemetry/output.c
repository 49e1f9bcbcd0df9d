#include "telemetry/output.h"

#include <errno.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

void khora_output_flush(khora_output* output) {
    for (size_t done = 0; done < output->size && output->failure == 0;) {
        ssize_t written = write(output->file, output->bytes + done, output->size - done);
        if (written >= 0) {
            done += (size_t)written;
        } else if (errno != EINTR) {
            output->failure = errno;
        }
    }
    output->size = 0;
}

void khora_put_bytes(khora_output* output, const char* bytes, size_t size) {
    while (size > sizeof output->bytes - output->size) {
        size_t room = sizeof output->bytes - output->size;
        memcpy(output->bytes + output->size, bytes, room);
        output->size += room;
        khora_output_flush(output);
        bytes += room;
        size -= room;
    }
    memcpy(output->bytes + output->size, bytes, size);
    output->size += size;
}

// A script element ends at "</script", even inside a string.
static int put_without_tags(const char* bytes, size_t size, void* output) {
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == '<') {
            khora_put(output, "\\u003c");
        } else {
            khora_put_bytes(output, &bytes[i], 1);
        }
    }
    return 0;
}

static json_t* ascii_string(const char* text) {
    char* copy = strdup(text);
    for (char* byte = copy; byte != nullptr && *byte != '\0'; byte++) {
        *byte = (char)((unsigned char)*byte < 0x80 ? *byte : '?');
    }
    json_t* string = json_string(copy);
    free(copy);
    return string;
}

static void put_escaped(khora_output* output, const char* text) {
    json_t* string = json_string(text);
    string = string != nullptr ? string : ascii_string(text);
    if (json_dump_callback(string, put_without_tags, output, JSON_ENCODE_ANY) != 0 && output->failure == 0) {
        output->failure = ENOMEM;
    }
    json_decref(string);
}

static bool is_plain(char byte) {
    return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '<';
}

void khora_put_string(khora_output* output, const char* before, const char* text) {
    khora_put(output, before);
    size_t length = 0;
    while (is_plain(text[length])) {
        length++;
    }
    if (text[length] != '\0') {
        put_escaped(output, text);
        return;
    }
    khora_put(output, "\"");
    khora_put_bytes(output, text, length);
    khora_put(output, "\"");
}

static void put_digits(khora_output* output, const char* before, int64_t units, int decimals) {
    char text[24];
    char* first = text + sizeof text;
    uint64_t left = units < 0 ? -(uint64_t)units : (uint64_t)units;
    for (int place = 0; left > 0 || place <= decimals; place++, left /= 10) {
        if (place == decimals && place > 0) {
            *--first = '.';
        }
        *--first = (char)('0' + left % 10);
    }
    if (units < 0) {
        *--first = '-';
    }
    khora_put(output, before);
    khora_put_bytes(output, first, (size_t)(text + sizeof text - first));
}

void khora_put_integer(khora_output* output, const char* before, int64_t value) {
    put_digits(output, before, value, 0);
}

void khora_put_decimal(khora_output* output, const char* before, int64_t units, int decimals) {
    for (; decimals > 1 && units % 10 == 0; decimals--) {
        units /= 10;
    }
    put_digits(output, before, units, decimals);
}

void khora_put_rounded(khora_output* output, const char* before, double value) {
    khora_put_decimal(output, before, fabs(value) < 1e14 ? llround(value * 1e4) : 0, 4);
}

void khora_put_exact(khora_output* output, const char* before, float value) {
    if (value == 0 || !isfinite(value)) {
        khora_put_decimal(output, before, 0, 1);
        return;
    }
    int decimals = 8 - (int)floor(log10(fabs((double)value)));
    int64_t units = llround(value * pow(10, decimals));
    if (decimals >= 1 && decimals <= 14) {
        khora_put_decimal(output, before, units, decimals);
    } else {
        khora_put_integer(output, before, units);
        khora_put_integer(output, "e", -decimals);
    }
}
