// A Vulkan driver that passes everything on to another, except for the calls that it is told to fail.
#pragma once

// Values of VkResult.
enum {
    DRIVER_OUT_OF_MEMORY = -2,
    DRIVER_DEVICE_LOST = -4,
    DRIVER_SURFACE_LOST = -1000000000,
    DRIVER_OUT_OF_DATE = -1000001004,
};

// Lets `passed` calls of a function through, and answers the next `failed` with `result`. A device that has been lost
// stays so: every wait and submission fails, until the next plan. Null plans nothing.
__attribute__((visibility("default"))) void plan_driver_fault(const char* function, int passed, int failed, int result);

// Whether a call has failed since.
__attribute__((visibility("default"))) bool driver_fault_happened();
