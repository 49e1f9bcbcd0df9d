// The inspector: GORNA's decisions and costs, the threads, memory and the world, live and steerable. F1 opens it.
//
// Everything here is for the frame thread while no phase is running: between frames, or in a runtime hook. A null
// inspector, which is what an engine without one has, is accepted and does nothing.
#pragma once

#include <khora/input.h>
#include <khora/runtime.h>
#include <khora/world.h>

KHORA_BEGIN_DECLARATIONS

typedef struct khora_inspector khora_inspector;

typedef enum khora_inspector_page {
    KHORA_PAGE_STREAM, ///< Frame times and decisions. A wide window shows them beside every other page.
    KHORA_PAGE_AGENTS,
    KHORA_PAGE_THREADS,
    KHORA_PAGE_MEMORY,
    KHORA_PAGE_WORLD,
    KHORA_PAGE_CONTROLS,
} khora_inspector_page;

/// Opens it at a page.
KHORA_API void khora_inspector_open(khora_inspector* inspector, khora_inspector_page page);

/// Closes it. Pins, pretended conditions and added load stay as they are.
KHORA_API void khora_inspector_close(khora_inspector* inspector);

KHORA_API bool khora_inspector_is_open(const khora_inspector* inspector);

/// Selects an entity on the world's page, and unfolds the tree down to it. Zero selects nothing.
KHORA_API void khora_inspector_select(khora_inspector* inspector, khora_entity entity);

/// The selected entity, or zero.
KHORA_API khora_entity khora_inspector_selection(const khora_inspector* inspector);

// Components of your own.
//
//     static const khora_field fields[] = {
//         {KHORA_MEMBER(health, points), .max = 100},
//         {KHORA_MEMBER(health, armour), .kind = KHORA_FIELD_CHOICE, .choices = "none|leather|steel"},
//     };
//     khora_inspector_describe(inspector, health_component(), fields, KHORA_COUNT(fields), nullptr);

typedef enum khora_field_kind {
    KHORA_FIELD_FLOATS, ///< One float, or a vector of up to four.
    KHORA_FIELD_DOUBLE,
    KHORA_FIELD_SIGNED, ///< An integer of any size, as are the next two.
    KHORA_FIELD_UNSIGNED,
    KHORA_FIELD_CHOICE, ///< An enum that counts from 0.
    KHORA_FIELD_BOOL,
    KHORA_FIELD_ANGLE,    ///< A float in radians, shown in degrees.
    KHORA_FIELD_ROTATION, ///< A `khora_quat`, shown as pitch, yaw and roll.
    KHORA_FIELD_COLOR,    ///< Three or four linear floats.
    KHORA_FIELD_TEXT,     ///< An array of at most 256 chars.
    KHORA_FIELD_ENTITY,   ///< A click selects it.
    KHORA_FIELD_ASSET,    ///< Shown by name.
} khora_field_kind;

typedef struct khora_field {
    const char* name;
    size_t offset;
    size_t size;
    khora_field_kind kind;
    double min; ///< An edit stays from `min` to `max`, if `max` is the larger. It may be INFINITY.
    double max;
    double zero_means;   ///< For a number whose zero stands for a default: what to show in its place.
    const char* choices; ///< Their names, with '|' between them.
    bool read_only;
} khora_field;

/// The name, offset and size of a member of the struct `T`.
#define KHORA_MEMBER(T, member) .name = #member, .offset = offsetof(T, member), .size = sizeof(((T*)0)->member)

/// Says how to show and edit a component, in place of any earlier description. The fields and their strings are
/// borrowed for the life of the inspector. One that lies outside the component, or whose size does not suit its kind,
/// is KHORA_ERROR_MISUSE.
KHORA_API khora_result khora_inspector_describe(khora_inspector* inspector, khora_component_type type,
                                                const khora_field* fields, int count, khora_error* error);

// For a host that puts its own engine together. An engine does all this for its own.

/// A closed inspector, which keeps the latest frames and decisions from now on. The caller owns it. Null on failure:
/// KHORA_ERROR_MISUSE unless the runtime has a `khora_world` and the ui agent, and KHORA_ERROR_LIMIT if it has no room
/// for another observer. Between frames.
KHORA_API khora_inspector* khora_inspector_create(khora_runtime* runtime, khora_error* error);

/// Call it between frames, and before destroying the runtime or the GPU.
KHORA_API void khora_inspector_destroy(khora_inspector* inspector);

/// Offers it an event from the user. True if it took the event, which the game should then never see.
KHORA_API bool khora_inspector_take_event(khora_inspector* inspector, const khora_event* event);

/// Gives the screen's pixels in a point; 0 is 1.
KHORA_API void khora_inspector_set_density(khora_inspector* inspector, float density);

KHORA_END_DECLARATIONS
