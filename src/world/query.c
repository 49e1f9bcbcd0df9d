// Queries, and iteration over their chunks.
#include "world/storage.h"

enum { DEFAULT_GRAIN = 4096 };

bool khora_filter_passes(const khora_filter* filter, const khora_table* table) {
    for (int i = 0; i < KHORA_COUNT(filter->with) && filter->with[i] != 0; i++) {
        if (!khora_table_has(table, filter->with[i])) {
            return false;
        }
    }
    for (int i = 0; i < KHORA_COUNT(filter->without) && filter->without[i] != 0; i++) {
        if (khora_table_has(table, filter->without[i])) {
            return false;
        }
    }
    return true;
}

static bool list_tables(khora_world* world, khora_query* query) {
    for (uint32_t i = KHORA_BARE_TABLE; i < world->table_count; i++) {
        if (khora_filter_passes(&query->filter, &world->tables[i])) {
            if (!KHORA_RESERVE(&world->allocator, query->tables, query->table_capacity, query->table_count + 1)) {
                return false;
            }
            query->tables[query->table_count++] = i;
        }
    }
    return true;
}

khora_query* khora_query_create(khora_world* world, const khora_filter* filter, khora_error* error) {
    bool has_room = KHORA_RESERVE(&world->allocator, world->queries, world->query_capacity, world->query_count + 1);
    khora_query* query = has_room ? khora_allocate(&world->allocator, 1, sizeof *query) : nullptr;
    if (query != nullptr) {
        *query = (khora_query){.world = world, .filter = *filter};
        world->queries[world->query_count++] = query;
        if (list_tables(world, query)) {
            return query;
        }
    }
    khora_query_destroy(query);
    khora_world_out_of_memory(error);
    return nullptr;
}

void khora_query_destroy(khora_query* query) {
    if (query == nullptr) {
        return;
    }
    khora_world* world = query->world;
    size_t place = --world->query_count;
    khora_query* last = world->queries[place];
    while (world->queries[place] != query) {
        place--;
    }
    world->queries[place] = last;
    khora_release(&world->allocator, query->tables);
    khora_release(&world->allocator, query);
}

size_t khora_query_count(const khora_world* world, const khora_query* query) {
    size_t count = 0;
    for (size_t i = 0; i < query->table_count; i++) {
        count += world->tables[query->tables[i]].count;
    }
    return count;
}

khora_chunk khora_query_read(const khora_world* world, const khora_query* query) {
    return (khora_chunk){.cursor = {.world = world, .query = query}};
}

khora_chunk khora_query_edit(khora_world* world, const khora_query* query) {
    return (khora_chunk){.cursor = {.world = world, .editable = world, .query = query}};
}

khora_chunk khora_component_each(const khora_world* world, khora_component_key key) {
    const khora_component_record* component = khora_find_component(world, key);
    return khora_query_read(world, component != nullptr ? &component->holders : nullptr);
}

bool khora_chunk_next(khora_chunk* chunk) {
    const khora_query* query = chunk->cursor.query;
    chunk->first += chunk->count;
    chunk->count = 0;
    while (chunk->count == 0 && query != nullptr && chunk->cursor.next < query->table_count) {
        chunk->cursor.table = query->tables[chunk->cursor.next++];
        const khora_table* table = &chunk->cursor.world->tables[chunk->cursor.table];
        chunk->count = table->count;
        chunk->entities = table->entities;
    }
    return chunk->count > 0;
}

const void* khora_chunk_column(const khora_chunk* chunk, khora_component_key key) {
    return khora_cell(khora_table_slot(&chunk->cursor.world->tables[chunk->cursor.table], key), chunk->cursor.row);
}

void* khora_chunk_edit_column(const khora_chunk* chunk, khora_component_key key) {
    const khora_world* world = chunk->cursor.world;
    const khora_table* table = &world->tables[chunk->cursor.table];
    const khora_column* column = khora_table_slot(table, key);
    if (chunk->cursor.editable == nullptr || column->key == 0) {
        return nullptr;
    }
    uint64_t watches = table->watches & column->component->watches;
    for (size_t i = 0; watches != 0 && i < chunk->count; i++) {
        khora_notify(world, watches, column->component, chunk->entities[i].index);
    }
    return khora_cell(column, chunk->cursor.row);
}

typedef struct parallel_iteration {
    khora_chunk start;
    khora_chunk_function* function;
    void* state;
} parallel_iteration;

// Visits entities `begin` to `end` of the iteration, which may span several tables.
static void visit_range(void* state, size_t begin, size_t end) {
    const parallel_iteration* iteration = state;
    for (khora_chunk whole = iteration->start; khora_chunk_next(&whole) && whole.first < end;) {
        size_t whole_end = whole.first + whole.count;
        if (whole_end > begin) {
            khora_chunk part = whole;
            part.first = begin > whole.first ? begin : whole.first;
            part.count = (end < whole_end ? end : whole_end) - part.first;
            part.cursor.row = part.first - whole.first;
            part.entities += part.cursor.row;
            iteration->function(iteration->state, &part);
        }
    }
}

void khora_chunks_parallel(khora_chunk start, khora_pool* pool, size_t grain, khora_chunk_function* function,
                           void* state) {
    if (start.cursor.query != nullptr) {
        parallel_iteration iteration = {start, function, state};
        size_t count = khora_query_count(start.cursor.world, start.cursor.query);
        khora_parallel_for(pool, count, grain > 0 ? grain : DEFAULT_GRAIN, visit_range, &iteration);
    }
}
