// The text of URIs and paths. Nothing here touches the disk.
#pragma once

#include "assets/files.h"

bool khora_uri_is_data(const char* uri);

// Decodes a data URI into `bytes`, which has room for `length`.
khora_result khora_uri_decode_data(const char* uri, size_t length, uint8_t* bytes, size_t* size, khora_error* error);

// Joins a relative reference to a folder. Absolute paths and URLs are refused.
khora_result khora_uri_resolve(const char* folder, const char* uri, size_t length, char path[KHORA_PATH_SIZE],
                               khora_error* error);

// Removes empty parts, "." and every ".." that follows a name.
void khora_path_normalize(char* path);

// Both are normalised; a folder of "" is the current one.
bool khora_path_is_inside(const char* path, const char* folder);

bool khora_path_has_asset_extension(const char* path);
