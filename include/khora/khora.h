// All of Khora; link khora::engine. To draw with WebGPU yourself, also include khora/draw.h.
#pragma once

#include <khora/animation.h>
#include <khora/assets.h>
#include <khora/audio.h>
#include <khora/core.h>
#include <khora/engine.h>
#include <khora/environment.h>
#include <khora/input.h>
#include <khora/inspector.h>
#include <khora/math.h>
#include <khora/physics.h>
#include <khora/render.h>
#include <khora/scene.h>
#include <khora/shadow.h>
#include <khora/ui.h>
#include <khora/world.h>
