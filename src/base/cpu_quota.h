// The CPU quota that Linux control groups put on this process.
#pragma once

// The smaller of `cores` and the tightest quota, rounded up, on the process's group and its parents. The kernel's
// files are looked for under `root`, which is "" outside tests.
int khora_limit_to_cpu_quota(const char* root, int cores);
