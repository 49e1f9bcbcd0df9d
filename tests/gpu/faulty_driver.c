// It needs no Vulkan headers: every function here takes at most six handles, pointers or integers.
#include "faulty_driver.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

typedef uintptr_t word;
typedef void any_function();
typedef int32_t driver_function(word a, word b, word c, word d, word e, word f);
typedef any_function* lookup_function(void* handle, const char* name);
typedef int32_t negotiation(uint32_t* version);

// NOLINTBEGIN(misc-use-internal-linkage): the Vulkan loader finds them by name.
[[gnu::visibility("default")]] negotiation vk_icdNegotiateLoaderICDInterfaceVersion;
[[gnu::visibility("default")]] lookup_function vk_icdGetInstanceProcAddr;
// NOLINTEND(misc-use-internal-linkage)

// With whether a lost device fails it.
#define FALLIBLE_FUNCTIONS(X)                                                                                          \
    X(vkQueueSubmit, true)                                                                                             \
    X(vkWaitSemaphores, true)                                                                                          \
    X(vkGetSemaphoreCounterValue, true)                                                                                \
    X(vkAcquireNextImageKHR, true)                                                                                     \
    X(vkQueuePresentKHR, true)                                                                                         \
    X(vkCreateSwapchainKHR, true)                                                                                      \
    X(vkAllocateMemory, false)                                                                                         \
    X(vkCreateBuffer, false)                                                                                           \
    X(vkCreateImage, false)                                                                                            \
    X(vkCreateImageView, false)                                                                                        \
    X(vkCreateQueryPool, false)                                                                                        \
    X(vkCreateDescriptorPool, false)                                                                                   \
    X(vkCreateFramebuffer, false) \
    X(vkCreateGraphicsPipelines, false)                                                                                \
    X(vkBeginCommandBuffer, false)                                                                                     \
    X(vkEndCommandBuffer, false)

static struct {
    _Atomic(const char*) function;
    atomic_int passed;
    atomic_int failed;
    atomic_int result;
    atomic_bool happened;
} plan;

static _Atomic(lookup_function*) real_device_lookup;

void plan_driver_fault(const char* function, int passed, int failed, int result) {
    plan.function = nullptr;
    plan.passed = passed;
    plan.failed = failed;
    plan.result = result;
    plan.happened = false;
    plan.function = function;
}

bool driver_fault_happened() {
    return plan.happened;
}

static int32_t planned_result(const char* name, bool needs_device) {
    if (needs_device && plan.happened && plan.result == DRIVER_DEVICE_LOST) {
        return DRIVER_DEVICE_LOST;
    }
    const char* function = plan.function;
    if (!function || strcmp(function, name) != 0 || plan.passed-- > 0 || plan.failed-- <= 0) {
        return 0;
    }
    plan.happened = true;
    return plan.result;
}

// A driver that says that work has ended, well or badly, no longer touches its memory. So a failed wait is still made,
// and so is a failed presentation, which consumes its semaphores either way.
static bool is_made_anyway(const char* name) {
    return strcmp(name, "vkWaitSemaphores") == 0 || strcmp(name, "vkQueuePresentKHR") == 0;
}

#define DEFINE_STAND_IN(name, needs_device)                                                                            \
    static _Atomic(any_function*) real_##name;                                                                         \
    static int32_t faulty_##name(word a, word b, word c, word d, word e, word f) {                                     \
        int32_t planned = planned_result(#name, needs_device);                                                         \
        int32_t real = !planned || is_made_anyway(#name) ? ((driver_function*)real_##name)(a, b, c, d, e, f) : 0;      \
        return planned ? planned : real;                                                                               \
    }
FALLIBLE_FUNCTIONS(DEFINE_STAND_IN)

#define LIST_STAND_IN(name, needs_device) {#name, &real_##name, (any_function*)faulty_##name},
static const struct {
    const char* name;
    _Atomic(any_function*)* real;
    any_function* faulty;
} stand_ins[] = {FALLIBLE_FUNCTIONS(LIST_STAND_IN)};

static any_function* look_up_on_device(void* device, const char* name) {
    any_function* real = real_device_lookup(device, name);
    for (size_t i = 0; i < sizeof stand_ins / sizeof *stand_ins && real; i++) {
        if (strcmp(name, stand_ins[i].name) == 0) {
            *stand_ins[i].real = real;
            return stand_ins[i].faulty;
        }
    }
    return strcmp(name, "vkGetDeviceProcAddr") == 0 ? (any_function*)look_up_on_device : real;
}

static any_function* real_export(const char* name) {
    void* symbol = dlsym(dlopen(REAL_DRIVER, RTLD_NOW), name);
    any_function* function = nullptr;
    memcpy((void*)&function, (const void*)&symbol, sizeof function);
    return function;
}

int32_t vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t* version) {
    return ((negotiation*)real_export("vk_icdNegotiateLoaderICDInterfaceVersion"))(version);
}

any_function* vk_icdGetInstanceProcAddr(void* handle, const char* name) {
    any_function* real = ((lookup_function*)real_export("vk_icdGetInstanceProcAddr"))(handle, name);
    if (real && strcmp(name, "vkGetDeviceProcAddr") == 0) {
        real_device_lookup = (lookup_function*)real;
        return (any_function*)look_up_on_device;
    }
    return real;
}
