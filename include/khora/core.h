// The core of Khora: agents, lanes, the scheduler and GORNA. It needs only the C library.
#pragma once

#include <khora/agent.h>
#include <khora/base.h>
#include <khora/frame.h>
#include <khora/gorna.h>
#include <khora/lane.h>
#include <khora/pool.h>
#include <khora/runtime.h>
#include <khora/slots.h>
