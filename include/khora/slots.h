// Typed slots: the only way that data passes between agents and lanes.
//
//     typedef struct wind { float speed; } wind;
//     KHORA_SLOT(wind)
//
//     wind_put(context->deck, &(wind){.speed = 3});
//     const wind* found = wind_get(context->deck);
//
// The services, the bus, the deck, the blackboard and a lane's slots are all `khora_slots`. Each holds at most one
// value of a type, copied byte for byte. Who may write to which, and for how long values last, is stated where each
// is handed out. Reading is safe wherever a store is at hand.
#pragma once

#include <khora/base.h>

KHORA_BEGIN_DECLARATIONS

typedef struct khora_slots khora_slots;

/// A slot's identity is its name, size and alignment, so it is the same in every shared library.
typedef struct khora_slot_type {
    const char* name;
    uint32_t size;
    uint32_t alignment; ///< 64 at most.
    uint32_t key;       ///< `khora_slot_key(name)`: where the runtime's table keeps this type.
} khora_slot_type;

/// What `KHORA_SLOT_KEY` computes while compiling, for bindings to other languages. Any thread.
KHORA_API uint32_t khora_slot_key(const char* name);

/// The value, or null if there is none or `slots` is null. The store owns it.
KHORA_API const void* khora_slots_get(const khora_slots* slots, khora_slot_type type);

/// Stores a copy of `value` and returns the copy. Null, with a logged reason, if the write is not allowed or memory
/// ran out; an agent whose own context refuses it has failed for the frame.
KHORA_API void* khora_slots_put(khora_slots* slots, khora_slot_type type, const void* value);

/// A writable value, which starts as whatever `khora_slots_get` finds, or as zeros. Fails as `khora_slots_put` does.
KHORA_API void* khora_slots_edit(khora_slots* slots, khora_slot_type type);

/// Takes back what was put in this store, if anything.
KHORA_API void khora_slots_remove(khora_slots* slots, khora_slot_type type);

KHORA_END_DECLARATIONS

#define KHORA_SLOT_PRIME 16777619U
#define KHORA_SLOT_LETTER(name, eighth) ((uint32_t)(unsigned char)(name)[(sizeof(name) - 1) * (eighth) / 8])
#define KHORA_SLOT_MIX(key, name, eighth) (((key) ^ KHORA_SLOT_LETTER(name, eighth)) * KHORA_SLOT_PRIME)
#define KHORA_SLOT_MIX_4(key, name, first)                                                                             \
    KHORA_SLOT_MIX(KHORA_SLOT_MIX(KHORA_SLOT_MIX(KHORA_SLOT_MIX(key, name, first), name, (first) + 1), name,           \
                                  (first) + 2),                                                                        \
                   name, (first) + 3)

/// Hashes the length and eight letters of a string literal, in a form that compilers fold to a constant.
#define KHORA_SLOT_KEY(name) KHORA_SLOT_MIX_4(KHORA_SLOT_MIX_4((uint32_t)sizeof(name), name, 0), name, 4)

#define KHORA_SLOT_FUNCTION [[maybe_unused]] static inline

/// Declares `T_slot`, `T_get`, `T_put`, `T_edit` and `T_remove` for the type named `T`.
// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define KHORA_SLOT(T)                                                                                                  \
    KHORA_SLOT_FUNCTION khora_slot_type T##_slot() {                                                                   \
        khora_slot_type type = {#T, sizeof(T), alignof(T), KHORA_SLOT_KEY(#T)};                                        \
        return type;                                                                                                   \
    }                                                                                                                  \
    KHORA_SLOT_FUNCTION const T* T##_get(const khora_slots* slots) {                                                   \
        return (const T*)khora_slots_get(slots, T##_slot());                                                           \
    }                                                                                                                  \
    KHORA_SLOT_FUNCTION T* T##_put(khora_slots* slots, const T* value) {                                               \
        return (T*)khora_slots_put(slots, T##_slot(), value);                                                          \
    }                                                                                                                  \
    KHORA_SLOT_FUNCTION T* T##_edit(khora_slots* slots) {                                                              \
        return (T*)khora_slots_edit(slots, T##_slot());                                                                \
    }                                                                                                                  \
    KHORA_SLOT_FUNCTION void T##_remove(khora_slots* slots) {                                                          \
        khora_slots_remove(slots, T##_slot());                                                                         \
    }
// NOLINTEND(bugprone-macro-parentheses)
