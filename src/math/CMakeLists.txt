target_sources(khora-engine PRIVATE exports.c frustum.c matrix.c rotation.c)
