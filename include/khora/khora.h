// All of Khora. Link khora::engine.
#pragma once

#include <khora/assets.h>
#include <khora/core.h>
#include <khora/engine.h>
#include <khora/input.h>
#include <khora/math.h>
#include <khora/render.h>
#include <khora/scene.h>
#include <khora/world.h>
