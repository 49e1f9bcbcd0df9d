target_sources(khora-engine PRIVATE
    audio.c audio_agent.c kernels_baseline.c limiter.c mixer.c output.c players.c score.c sources.c spatial_mixing.c
    stream.c voices.c)

# The mixer asks the processor before it calls these.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
    target_sources(khora-engine PRIVATE kernels_avx2.c)
    set_source_files_properties(kernels_avx2.c TARGET_DIRECTORY khora-engine
        PROPERTIES COMPILE_OPTIONS "-mavx2;-mfma;-ffp-contract=fast")
    set_source_files_properties(mixer.c TARGET_DIRECTORY khora-engine
        PROPERTIES COMPILE_DEFINITIONS KHORA_HAS_AVX2_KERNELS)
endif()
