#include "assets/json.h"

#include <simdjson.h>

#include <algorithm>
#include <bit>

namespace dom = simdjson::dom;
namespace ondemand = simdjson::ondemand;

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

// Reads all of a value, and so stops at its first fault.
// NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it.
simdjson::error_code visit(simdjson::simdjson_result<ondemand::value> value, int depth) {
    constexpr int deepest = 64;
    ondemand::json_type type{};
    simdjson::error_code code = depth < deepest ? value.type().get(type) : simdjson::DEPTH_ERROR;
    if (code != simdjson::SUCCESS) {
        return code;
    }
    switch (type) {
    case ondemand::json_type::object:
        for (auto member : value.get_object()) {
            code = member.unescaped_key().error();
            code = code != simdjson::SUCCESS ? code : visit(member.value(), depth + 1);
            if (code != simdjson::SUCCESS) {
                break;
            }
        }
        return code;
    case ondemand::json_type::array:
        for (auto item : value.get_array()) {
            code = visit(item, depth + 1);
            if (code != simdjson::SUCCESS) {
                break;
            }
        }
        return code;
    case ondemand::json_type::string:
        return value.get_string().error();
    case ondemand::json_type::number:
        return value.get_double().error();
    case ondemand::json_type::boolean:
        return value.get_bool().error();
    default:
        bool is_null = false;
        return value.is_null().get(is_null) == simdjson::SUCCESS && is_null ? simdjson::SUCCESS : simdjson::TAPE_ERROR;
    }
}

// Where the first fault is, or `npos`. Only simdjson's other parser can tell.
size_t find_fault(std::string_view text) {
    const simdjson::padded_string padded(text);
    ondemand::parser parser;
    ondemand::document document;
    if (padded.data() == nullptr || parser.iterate(padded).get(document) != simdjson::SUCCESS) {
        return std::string_view::npos;
    }
    const simdjson::error_code code = visit(document.get_value(), 0);
    const char* place = nullptr;
    const bool found = code != simdjson::DEPTH_ERROR && code != simdjson::INCOMPLETE_ARRAY_OR_OBJECT &&
                       document.current_location().get(place) == simdjson::SUCCESS;
    return found ? static_cast<size_t>(place - padded.data()) : std::string_view::npos;
}

// The start of the first line that is not UTF-8.
size_t find_bad_encoding(std::string_view text) {
    size_t start = 0;
    for (size_t end = text.find('\n');
         end != std::string_view::npos && simdjson::validate_utf8(text.substr(start, end - start));
         end = text.find('\n', start)) {
        start = end + 1;
    }
    return start;
}

const char* cause_of(simdjson::error_code code, std::string_view text) {
    switch (code) {
    case simdjson::UTF8_ERROR:
        return "is not UTF-8";
    case simdjson::UNCLOSED_STRING:
        return "is cut short, or a string lacks a quote";
    case simdjson::UNESCAPED_CHARS:
        return "has a line break, tab or other control character inside a string";
    case simdjson::STRING_ERROR:
        return "has a bad escape in a string (a backslash is written twice)";
    case simdjson::NUMBER_ERROR:
    case simdjson::NUMBER_OUT_OF_RANGE:
    case simdjson::BIGINT_ERROR:
        return "has a bad number";
    case simdjson::T_ATOM_ERROR:
    case simdjson::F_ATOM_ERROR:
    case simdjson::N_ATOM_ERROR:
        return "has a word that is not true, false or null";
    default:
        return text.substr(0, text.find_last_not_of(" \t\r\n") + 1).ends_with('}')
                   ? "has a missing or stray comma, colon, bracket or value"
                   : "is cut short, or has other text after its end";
    }
}

khora_result describe_damage(simdjson::error_code code, std::string_view text, khora_error* error) {
    const size_t place = code == simdjson::UTF8_ERROR ? find_bad_encoding(text) : find_fault(text);
    if (place == std::string_view::npos) {
        return khora_fail(error, KHORA_ERROR_FORMAT, "its JSON %s", cause_of(code, text));
    }
    const size_t line = 1 + static_cast<size_t>(std::ranges::count(text.substr(0, place), '\n'));
    return khora_fail(error, KHORA_ERROR_FORMAT, "its JSON %s, near line %zu", cause_of(code, text), line);
}

khora_result describe(simdjson::error_code code, std::string_view text, uint32_t most_depth, khora_error* error) {
    switch (code) {
    case simdjson::MEMALLOC:
        return khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for its JSON");
    case simdjson::DEPTH_ERROR:
        return khora_fail(error, KHORA_ERROR_LIMIT, "its JSON is nested past the limit of %u levels (limits.nesting)",
                          most_depth);
    case simdjson::CAPACITY:
        return khora_fail(error, KHORA_ERROR_LIMIT, "its JSON is over the limit of 4 GiB");
    default:
        return describe_damage(code, text, error);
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
        return describe(code, {text, size}, most_depth, error);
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
