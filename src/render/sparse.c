// Sparse: ForwardPlus at full resolution with fewer draws, for frames that are short of CPU time and not of GPU time.
// It is a lane of its own because the levels of one lane have to grow cheaper in every resource together.
#include "render/renderer.h"

khora_lane khora_sparse_lane() {
    khora_lane lane = khora_forward_plus_lane();
    lane.name = "Sparse";
    lane.levels = khora_sparse_levels(&lane.level_count);
    return lane;
}
