#include "assets/json.h"

#include <simdjson.h>

#include <bit>

namespace dom = simdjson::dom;

struct khora_json_document {
    dom::document tree;
};

static_assert(simdjson::SIMDJSON_PADDING <= 64);

namespace {

// simdjson's elements and iterators are each a document and a place in it, so C carries them by value.
template <typename T> khora_json wrap(T handle) {
    return std::bit_cast<khora_json>(handle);
}

template <typename T> bool read(khora_json value, T& result) {
    return value.document != nullptr && std::bit_cast<dom::element>(value).get(result) == simdjson::SUCCESS;
}

khora_result describe(simdjson::error_code code, uint32_t most_depth, khora_error* error) {
    switch (code) {
    case simdjson::MEMALLOC:
        return khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for its JSON");
    case simdjson::DEPTH_ERROR:
        return khora_fail(error, KHORA_ERROR_LIMIT, "its JSON is nested past the limit of %u levels (limits.nesting)",
                          most_depth);
    case simdjson::CAPACITY:
        return khora_fail(error, KHORA_ERROR_LIMIT, "its JSON is over the limit of 4 GiB");
    default:
        return khora_fail(error, KHORA_ERROR_FORMAT, "its JSON is damaged or cut short: %s",
                          simdjson::error_message(code));
    }
}

} // namespace

khora_result khora_json_parse(const char* text, size_t size, bool padded, uint32_t most_depth,
                              khora_json_document** document, khora_error* error) {
    std::unique_ptr<khora_json_document> parsed(new (std::nothrow) khora_json_document);
    dom::parser parser;
    simdjson::error_code code = parsed ? parser.allocate(size, size_t{most_depth} + 1) : simdjson::MEMALLOC;
    if (code == simdjson::SUCCESS) {
        parser.number_as_string(true); // An id of over 64 bits in some tool's extras is no reason to refuse a file.
        code = parser.parse_into_document(parsed->tree, text, size, !padded).error();
    }
    if (code != simdjson::SUCCESS) {
        return describe(code, most_depth, error);
    }
    *document = parsed.release();
    return KHORA_OK;
}

void khora_json_destroy(khora_json_document* document) {
    delete document;
}

khora_json khora_json_root(const khora_json_document* document) {
    return wrap(document->tree.root());
}

khora_json_kind khora_json_kind_of(khora_json value) {
    if (value.document == nullptr) {
        return KHORA_JSON_ABSENT;
    }
    switch (std::bit_cast<dom::element>(value).type()) {
    case dom::element_type::NULL_VALUE:
        return KHORA_JSON_ABSENT;
    case dom::element_type::BOOL:
        return KHORA_JSON_BOOLEAN;
    case dom::element_type::STRING:
        return KHORA_JSON_STRING;
    case dom::element_type::ARRAY:
        return KHORA_JSON_ARRAY;
    case dom::element_type::OBJECT:
        return KHORA_JSON_OBJECT;
    default:
        return KHORA_JSON_NUMBER;
    }
}

khora_json khora_json_member(khora_json object, const char* key) {
    dom::object members;
    dom::element found;
    const bool present =
        read(object, members) && members.at_key(key).get(found) == simdjson::SUCCESS && !found.is_null();
    return present ? wrap(found) : khora_json{};
}

bool khora_json_boolean(khora_json value, bool* result) {
    return read(value, *result);
}

bool khora_json_number(khora_json value, double* result) {
    return read(value, *result);
}

const char* khora_json_string(khora_json value, size_t* length) {
    std::string_view text;
    const bool found = read(value, text);
    if (length != nullptr) {
        *length = text.size();
    }
    return found ? text.data() : nullptr;
}

size_t khora_json_count(khora_json array) {
    constexpr size_t most_recorded = 0xFFFFFF;
    dom::array items;
    if (!read(array, items)) {
        return 0;
    }
    return items.size() < most_recorded ? items.size() : static_cast<size_t>(std::distance(items.begin(), items.end()));
}

khora_json_cursor khora_json_each(khora_json container) {
    if (dom::array items; read(container, items)) {
        return {.next = wrap(items.begin()), .end = wrap(items.end())};
    }
    if (dom::object members; read(container, members)) {
        return {.next = wrap(members.begin()), .end = wrap(members.end()), .in_object = true};
    }
    return {};
}

bool khora_json_next(khora_json_cursor* cursor) {
    if (cursor->next.position == cursor->end.position) {
        return false;
    }
    if (cursor->in_object) {
        auto member = std::bit_cast<dom::object::iterator>(cursor->next);
        cursor->key = member.key_c_str();
        cursor->value = wrap(member.value());
        cursor->next = wrap(++member);
    } else {
        auto item = std::bit_cast<dom::array::iterator>(cursor->next);
        cursor->value = wrap(*item);
        cursor->next = wrap(++item);
    }
    return true;
}

// NOLINTBEGIN(clang-analyzer-security.ArrayBound): it supposes that the capacity in simdjson's printer overflows.
const char* khora_json_print(khora_json value, const char* (*take)(void* context, const char* text), void* context) {
    try {
        return take(context, simdjson::minify(std::bit_cast<dom::element>(value)).c_str());
    } catch (const std::bad_alloc&) {
        return nullptr;
    }
}
// NOLINTEND(clang-analyzer-security.ArrayBound)
