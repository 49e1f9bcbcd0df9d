// Draco's mesh decoder. Any thread.
#pragma once

#include <khora/base.h>

KHORA_BEGIN_DECLARATIONS

typedef struct khora_draco_mesh khora_draco_mesh;

// The vertices and faces that a header announces, added up. The decoder sets memory aside for them before it checks
// that the data is there. False if the header is damaged.
bool khora_draco_measure(const uint8_t* bytes, size_t size, uint64_t* elements);

// Null on failure.
khora_draco_mesh* khora_draco_decode(const uint8_t* bytes, size_t size);

// Accepts null.
void khora_draco_destroy(khora_draco_mesh* mesh);

uint32_t khora_draco_vertex_count(const khora_draco_mesh* mesh);
uint32_t khora_draco_face_count(const khora_draco_mesh* mesh);

// Writes three for each face. They have not been checked.
void khora_draco_read_indices(const khora_draco_mesh* mesh, uint32_t* indices);

// Finds an attribute's component type, by glTF's number for it, and its components. False if there is no such one.
bool khora_draco_describe(const khora_draco_mesh* mesh, uint32_t id, int* component_type, int* components);

// Writes a described attribute for each vertex, with no gaps. False if it does not cover them all.
bool khora_draco_read_attribute(const khora_draco_mesh* mesh, uint32_t id, uint8_t* bytes);

KHORA_END_DECLARATIONS
