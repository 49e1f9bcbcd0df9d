// Part of the engine only in an archive, which brings a software Vulkan driver for machines that have none. The loader
// knows no path relative to a library, so it is told as the engine is loaded: before any thread can read the variable.
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

__attribute__((constructor)) static void offer_bundled_driver() {
    static const char manifest[] = "khora/lavapipe.json";
    char library[PATH_MAX];
    char path[PATH_MAX + sizeof manifest];
    Dl_info self;
    if (dladdr(manifest, &self) != 0 && realpath(self.dli_fname, library) != nullptr) {
        snprintf(path, sizeof path, "%.*s/%s", (int)(strrchr(library, '/') - library), library, manifest);
        if (access(path, R_OK) == 0) {
            setenv("VK_ADD_DRIVER_FILES", path, 0); // The machine's own drivers still count, and a real GPU wins.
        }
    }
}
