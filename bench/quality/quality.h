// The parts of the command that measures quality numbers.
#pragma once

#include "support/support.h"

#include <khora/engine.h>

constexpr int WIDTH = 1280;
constexpr int HEIGHT = 720;
constexpr int SCENE_COUNT = 3;

// Fills an empty engine with one of the scenes. False if its file is missing.
bool build_scene(khora_engine* engine, int scene);

// Puts the scene's moving parts where they are in a frame of a run at 60 a second.
void pose_scene(khora_engine* engine, int frame);

// One minus the mean structural similarity (SSIM) of two pictures: 0 if they are the same.
double dissimilarity(const uint8_t* a, const uint8_t* b);

// For the render agent: one level for each lever.
khora_lane lever_lane();
