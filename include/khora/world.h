// The world: entities, and their components in tables of contiguous columns.
//
//     typedef struct health { float points; } health;
//     KHORA_COMPONENT(health)
//
//     khora_entity orc = KHORA_ENTITY(world, health_value(&(health){100}));
//     health_edit(world, orc)->points -= 10;
//
//     for (khora_chunk chunk = khora_query_edit(world, query); khora_chunk_next(&chunk);) {
//         health* column = health_edit_column(&chunk);
//         for (size_t i = 0; i < chunk.count; i++) { column[i].points += 1; }
//     }
//
// Threads: any number may call the functions that take a `const khora_world*`, as long as none changes the world.
// Those that take a `khora_world*` need it to themselves, except that different entities may be edited in parallel.
//
// Ownership: the world owns its components, queries and watches. A pointer to a component lasts until the next
// structural change: creating or destroying an entity, or adding or removing a component. Defer those while iterating.
//
// Errors: a call that adds something can run out of memory. To one that returns a `khora_result`, an entity that is not
// alive is KHORA_ERROR_MISUSE unless stated otherwise, as is a component type that is not valid; the others find
// nothing. Too many entities or watches, or too long a component's name, is KHORA_ERROR_LIMIT.
#pragma once

#include <khora/pool.h>

KHORA_BEGIN_DECLARATIONS

typedef struct khora_world khora_world;

/// Zero is no entity, and the id of a destroyed entity is never valid again.
typedef struct khora_entity {
    uint32_t index; ///< Small, from 1, and reused: good for indexing your own arrays.
    uint32_t generation;
} khora_entity;

/// A hash of a component's name, size and alignment, so it is the same in every world and every shared library.
typedef uint64_t khora_component_key;

/// Components are plain data, copied byte for byte. A world binds a type when it first stores one.
typedef struct khora_component_type {
    const char* name;
    uint32_t size;      ///< 0 for a tag.
    uint32_t alignment; ///< 64 at most.
    khora_component_key key;
} khora_component_type;

typedef struct khora_component_value {
    khora_component_type type;
    const void* data; ///< Null means zeros.
} khora_component_value;

/// What `KHORA_COMPONENT` works out while compiling, for bindings to other languages. Borrows `name`. Any thread.
KHORA_API khora_component_type khora_describe_component(const char* name, uint32_t size, uint32_t alignment);

typedef struct khora_world_desc {
    khora_allocator allocator;
} khora_world_desc;

/// An empty world that the caller owns, or null on failure. `desc` may be null.
KHORA_API khora_world* khora_world_create(const khora_world_desc* desc, khora_error* error);

/// Frees the world with all its queries and watches.
KHORA_API void khora_world_destroy(khora_world* world);

/// The number of living entities.
KHORA_API size_t khora_entity_count(const khora_world* world);

/// More than the index of any entity so far.
KHORA_API size_t khora_entity_index_limit(const khora_world* world);

/// The living entity that has this index, or zero.
KHORA_API khora_entity khora_entity_at(const khora_world* world, size_t index);

/// Bytes reserved for components, the hierarchy, names and watches. The cost follows the number of tables.
KHORA_API size_t khora_world_memory(const khora_world* world);

// Entities and components.

/// An entity with copies of the given components. Zero on failure.
KHORA_API khora_entity khora_entity_create(khora_world* world, const khora_component_value* values, int count,
                                           khora_error* error);

/// Destroys the entity and all its descendants. Does nothing if it is not alive. Allocates nothing.
KHORA_API void khora_entity_destroy(khora_world* world, khora_entity entity);

/// Whether the entity has been created and not yet destroyed.
KHORA_API bool khora_entity_is_alive(const khora_world* world, khora_entity entity);

/// Whether two ids are the same. Any thread.
KHORA_API bool khora_entity_equals(khora_entity a, khora_entity b);

/// How many components and tags the entity has; 0 if it is not alive.
KHORA_API int khora_component_count(const khora_world* world, khora_entity entity);

/// The type and data of the entity's component number `index`, from 0, for tools that list them. Zeroed if there is no
/// such. The type's name lasts as long as the world; the numbering lasts until the entity gains or loses a component.
KHORA_API khora_component_value khora_component_at(const khora_world* world, khora_entity entity, int index);

/// The component, or null if the entity lacks it or is not alive.
KHORA_API const void* khora_component_get(const khora_world* world, khora_entity entity, khora_component_key key);

/// The same, to write to. Watches are told that it changed.
KHORA_API void* khora_component_edit(khora_world* world, khora_entity entity, khora_component_key key);

/// Adds or overwrites a component, with a copy of the data.
KHORA_API khora_result khora_component_set(khora_world* world, khora_entity entity, const khora_component_value* value,
                                           khora_error* error);

/// Removes the component, if the entity is alive and has one. It moves to another table, so this can run out of memory.
KHORA_API khora_result khora_component_remove(khora_world* world, khora_entity entity, khora_component_key key,
                                              khora_error* error);

// Queries.

typedef struct khora_query khora_query;

/// Selects entities by their components.
typedef struct khora_filter {
    khora_component_key with[4];    ///< It has all of these. The list ends at the first zero, as do the others.
    khora_component_key without[4]; ///< It has none of these.
} khora_filter;

/// Entities that lie side by side in one table. Any component that they have can be had as a column.
typedef struct khora_chunk {
    size_t count;
    const khora_entity* entities;
    size_t first; ///< How many entities came before these in the iteration.

    struct {
        const khora_world* world;
        khora_world* editable;
        const khora_query* query;
        size_t next;
        size_t row;
        uint32_t table;
    } cursor; ///< Private.
} khora_chunk;

/// A query, which keeps its list of matching tables up to date. Null on failure.
KHORA_API khora_query* khora_query_create(khora_world* world, const khora_filter* filter, khora_error* error);

/// Frees a query before its world does. It changes the world.
KHORA_API void khora_query_destroy(khora_query* query);

/// The number of entities that match.
KHORA_API size_t khora_query_count(const khora_world* world, const khora_query* query);

/// Starts a read-only iteration, for `khora_chunk_next`. The order depends only on the world's history.
KHORA_API khora_chunk khora_query_read(const khora_world* world, const khora_query* query);

/// Starts an iteration whose columns may be edited.
KHORA_API khora_chunk khora_query_edit(khora_world* world, const khora_query* query);

/// Starts a read-only iteration over everything with one component, which needs no query.
KHORA_API khora_chunk khora_component_each(const khora_world* world, khora_component_key key);

/// Moves to the first or the next chunk, which is never empty. False at the end.
KHORA_API bool khora_chunk_next(khora_chunk* chunk);

/// `chunk->count` components, or null if these entities lack that one.
KHORA_API const void* khora_chunk_column(const khora_chunk* chunk, khora_component_key key);

/// The same, to write to, or null in a read-only iteration. Watches are told that every row changed; to change a few,
/// use `khora_component_edit` on those.
KHORA_API void* khora_chunk_edit_column(const khora_chunk* chunk, khora_component_key key);

typedef void khora_chunk_function(void* state, const khora_chunk* chunk);

/// Runs an iteration that has just been started on the pool, in chunks of at most `grain` entities (default 4,096).
/// The chunks do not depend on the thread count. Allocates nothing.
KHORA_API void khora_chunks_parallel(khora_chunk start, khora_pool* pool, size_t grain, khora_chunk_function* function,
                                     void* state);

// Change detection.

#define KHORA_MAX_WATCHES 63

typedef struct khora_watch khora_watch;

typedef struct khora_watch_desc {
    khora_filter filter;             ///< The entities to follow. Writes to its `with` components are reported.
    khora_component_key optional[4]; ///< Writing, adding or removing one of these is reported as a change too.
} khora_watch_desc;

typedef enum khora_change_kind {
    KHORA_ADDED,   ///< It matches, and did not when last reported. What matches when the watch is made counts.
    KHORA_CHANGED, ///< It still matches.
    KHORA_REMOVED, ///< It was destroyed or no longer matches. Reported before any new entity with the same index.
} khora_change_kind;

typedef struct khora_change {
    khora_entity entity;
    khora_change_kind kind;
    uint8_t written; ///< For a change: bit i is `filter.with[i]`, and bit 4 + i is `optional[i]`.
} khora_change;

/// A watch, which remembers what has happened to matching entities until it is asked. Null on failure. A world can have
/// `KHORA_MAX_WATCHES`, each of which takes 5 bytes for every entity index.
KHORA_API khora_watch* khora_watch_create(khora_world* world, const khora_watch_desc* desc, khora_error* error);

/// Frees a watch before its world does. It changes the world.
KHORA_API void khora_watch_destroy(khora_watch* watch);

/// Takes the next change, or returns false at the end of a pass. A pass goes by rising index, and reports the net
/// result of all that happened to an entity; what changes behind it waits for the next. This only reads the world, and
/// each watch is for one thread at a time.
KHORA_API bool khora_watch_next(khora_watch* watch, khora_change* change);

/// Forgets the writes to an entity so far, so that a watch's owner is not told of its own. Threads as for an edit.
KHORA_API void khora_watch_ignore(khora_watch* watch, khora_entity entity);

// Deferred changes. Any threads may record at once. Commands are applied by rising `order`, and within one `order` as
// they were recorded, so give each thread or task its own, such as `chunk->first`. Values are copied.

typedef struct khora_commands khora_commands;

/// An empty list of commands, which the caller owns. Null on failure. A null allocator is the default one. Any thread.
KHORA_API khora_commands* khora_commands_create(const khora_allocator* allocator, khora_error* error);

/// Frees the list and whatever has not been applied. One thread.
KHORA_API void khora_commands_destroy(khora_commands* commands);

/// Records `khora_entity_create`, under `parent` unless that is zero.
KHORA_API void khora_defer_create(khora_commands* commands, uint64_t order, khora_entity parent,
                                  const khora_component_value* values, int count);

/// Records `khora_entity_destroy`.
KHORA_API void khora_defer_destroy(khora_commands* commands, uint64_t order, khora_entity entity);

/// Records `khora_component_set`.
KHORA_API void khora_defer_set(khora_commands* commands, uint64_t order, khora_entity entity,
                               khora_component_value value);

/// Records `khora_component_remove`.
KHORA_API void khora_defer_remove(khora_commands* commands, uint64_t order, khora_entity entity,
                                  khora_component_key key);

/// Applies the commands and empties the list. One whose entity or parent has died is dropped. If recording ran out of
/// memory, none is applied; if a command fails, the rest still run. Either way the first error is returned.
KHORA_API khora_result khora_commands_apply(khora_commands* commands, khora_world* world, khora_error* error);

KHORA_END_DECLARATIONS

/// `khora_entity_create` for a list of `T_value(...)`. C only.
#define KHORA_ENTITY(world, ...)                                                                                       \
    khora_entity_create(world, (khora_component_value[]){__VA_ARGS__},                                                 \
                        KHORA_COUNT(((khora_component_value[]){__VA_ARGS__})), nullptr)

// FNV-1a over a name padded to 64 bytes, then the size and alignment, in a form that compilers fold to a constant.
#define KHORA_HASH_PADDING                                                                                             \
    "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"                                                 \
    "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
#define KHORA_HASH_SEED 0xCBF29CE484222325ULL
#define KHORA_HASH_MIX(key, value) (((key) ^ (uint64_t)(value)) * 0x100000001B3ULL)
#define KHORA_HASH_1(key, text, i) KHORA_HASH_MIX(key, (unsigned char)(text)[i])
#define KHORA_HASH_2(key, text, i) KHORA_HASH_1(KHORA_HASH_1(key, text, i), text, (i) + 1)
#define KHORA_HASH_4(key, text, i) KHORA_HASH_2(KHORA_HASH_2(key, text, i), text, (i) + 2)
#define KHORA_HASH_8(key, text, i) KHORA_HASH_4(KHORA_HASH_4(key, text, i), text, (i) + 4)
#define KHORA_HASH_16(key, text, i) KHORA_HASH_8(KHORA_HASH_8(key, text, i), text, (i) + 8)
#define KHORA_HASH_32(key, text, i) KHORA_HASH_16(KHORA_HASH_16(key, text, i), text, (i) + 16)
#define KHORA_HASH_64(text) KHORA_HASH_32(KHORA_HASH_32(KHORA_HASH_SEED, text, 0), text, 32)
#define KHORA_HASH_FINISH(key, size, alignment) (KHORA_HASH_MIX(KHORA_HASH_MIX(key, size), alignment) | 1U)

#define KHORA_COMPONENT_FUNCTION [[maybe_unused]] static inline

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define KHORA_COMPONENT_IDENTITY(T, size, alignment)                                                                   \
    KHORA_COMPONENT_FUNCTION khora_component_key T##_key() {                                                           \
        return KHORA_HASH_FINISH(KHORA_HASH_64(#T KHORA_HASH_PADDING), size, alignment);                               \
    }                                                                                                                  \
    KHORA_COMPONENT_FUNCTION khora_component_type T##_component() {                                                    \
        khora_component_type type = {#T, size, alignment, T##_key()};                                                  \
        return type;                                                                                                   \
    }                                                                                                                  \
    KHORA_COMPONENT_FUNCTION bool T##_has(const khora_world* world, khora_entity entity) {                             \
        return khora_component_get(world, entity, T##_key()) != nullptr;                                               \
    }                                                                                                                  \
    KHORA_COMPONENT_FUNCTION khora_result T##_remove(khora_world* world, khora_entity entity) {                        \
        return khora_component_remove(world, entity, T##_key(), nullptr);                                              \
    }                                                                                                                  \
    KHORA_COMPONENT_FUNCTION khora_chunk T##_each(const khora_world* world) {                                          \
        return khora_component_each(world, T##_key());                                                                 \
    }

/// For the type named `T`, declares `T_key`, `T_component`, `T_value`, `T_has`, `T_get`, `T_edit`, `T_set`,
/// `T_remove`, `T_each`, `T_column` and `T_edit_column`.
#define KHORA_COMPONENT(T)                                                                                             \
    KHORA_COMPONENT_IDENTITY(T, sizeof(T), alignof(T))                                                                 \
    KHORA_COMPONENT_FUNCTION khora_component_value T##_value(const T* data) {                                          \
        khora_component_value result = {T##_component(), data};                                                        \
        return result;                                                                                                 \
    }                                                                                                                  \
    KHORA_COMPONENT_FUNCTION const T* T##_get(const khora_world* world, khora_entity entity) {                         \
        return (const T*)khora_component_get(world, entity, T##_key());                                                \
    }                                                                                                                  \
    KHORA_COMPONENT_FUNCTION T* T##_edit(khora_world* world, khora_entity entity) {                                    \
        return (T*)khora_component_edit(world, entity, T##_key());                                                     \
    }                                                                                                                  \
    KHORA_COMPONENT_FUNCTION khora_result T##_set(khora_world* world, khora_entity entity, const T* data) {            \
        const khora_component_value given = T##_value(data);                                                           \
        return khora_component_set(world, entity, &given, nullptr);                                                    \
    }                                                                                                                  \
    KHORA_COMPONENT_FUNCTION const T* T##_column(const khora_chunk* chunk) {                                           \
        return (const T*)khora_chunk_column(chunk, T##_key());                                                         \
    }                                                                                                                  \
    KHORA_COMPONENT_FUNCTION T* T##_edit_column(const khora_chunk* chunk) {                                            \
        return (T*)khora_chunk_edit_column(chunk, T##_key());                                                          \
    }

/// A component with no data. Declares `T_key`, `T_component`, `T_value`, `T_has`, `T_add`, `T_remove` and `T_each`.
#define KHORA_TAG(T)                                                                                                   \
    KHORA_COMPONENT_IDENTITY(T, 0, 1)                                                                                  \
    KHORA_COMPONENT_FUNCTION khora_component_value T##_value() {                                                       \
        khora_component_value result = {T##_component(), nullptr};                                                     \
        return result;                                                                                                 \
    }                                                                                                                  \
    KHORA_COMPONENT_FUNCTION khora_result T##_add(khora_world* world, khora_entity entity) {                           \
        const khora_component_value given = T##_value();                                                               \
        return khora_component_set(world, entity, &given, nullptr);                                                    \
    }
// NOLINTEND(bugprone-macro-parentheses)
