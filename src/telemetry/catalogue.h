// The agents and strategies that a log names, numbered from 0 as they first appear.
#pragma once

#include <khora/base.h>

// Of both together: over 2,000 agents with every strategy that they may have.
enum { KHORA_MOST_NAMES = 1 << 17 };

typedef struct khora_catalogue_entry {
    char* name;
    int owner; // A strategy's agent, or -1.
} khora_catalogue_entry;

typedef struct khora_catalogue {
    khora_catalogue_entry* entries;
    int count;
    size_t capacity;
    int* table; // Open addressing: an entry's number plus one, or 0.
    size_t table_size;
} khora_catalogue;

// The name's number, which is new if it equals the former count. -1 when out of memory, or full.
int khora_catalogue_find(khora_catalogue* catalogue, int owner, const char* name);

void khora_catalogue_destroy(khora_catalogue* catalogue);
