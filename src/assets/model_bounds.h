// The box around a model.
#pragma once

#include <khora/model.h>

// As `khora_model_bounds`, with a local transform for each node in place of the file's, unless `pose` is null.
khora_box khora_posed_model_bounds(const khora_assets* assets, khora_asset model, int scene,
                                   const khora_transform* pose);
