// Reading the JSON of the OMI physics extensions.
#pragma once

#include "assets/json.h"
#include "physics/simulation.h"

#include <khora/assets.h>

// The elements of one of the document's arrays.
typedef struct khora_omi_table {
    khora_json* items;
    int count;
} khora_omi_table;

// The first fault is kept in `error`, and reading goes on with defaults.
typedef struct khora_omi_reader {
    khora_physics* physics;
    const khora_model* model;
    khora_omi_table shapes;
    khora_omi_table materials;
    khora_omi_table filters;
    khora_omi_table joints;
    khora_error error;
} khora_omi_reader;

// An index below `count`, or -1 if it is absent or -1.
int khora_omi_index(khora_omi_reader* reader, khora_json value, const char* name, int count);

khora_body khora_omi_motion(khora_omi_reader* reader, khora_json motion);

// Reads a "collider" or a "trigger", and returns whether it has a shape.
bool khora_omi_collider(khora_omi_reader* reader, khora_json source, khora_collider* collider);

// Sets the body's layers from the collision filter of a "collider" or a "trigger", and returns whether it has one.
bool khora_omi_filter(khora_omi_reader* reader, khora_json source, khora_body* body);

// All but its bodies.
khora_joint khora_omi_joint(khora_omi_reader* reader, khora_json source);
