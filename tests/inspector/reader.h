// Reads the inspector's text back from what it drew, so that a test finds things by their labels, as a user does.
#pragma once

#include <khora/inspector.h>

// Whether the latest frame showed this text, and if `where` is given, the pixel in the middle of its last occurrence.
// Spaces and line breaks do not count.
bool find_text(const khora_inspector* inspector, const char* text, khora_vec2* where);
