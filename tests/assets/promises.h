// What the public headers promise about every loaded model, whatever its file held.
#pragma once

#include <khora/model.h>

// Reads all of the model, and returns the first promise that it breaks, or null.
const char* broken_promise(const khora_assets* assets, khora_asset asset);
