# The toolchain and every library. ./dev installs it in the user's cache folder, and again whenever this file changes.
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Build
  - gcc=16.2
  - gxx=16.2
  - conda-gcc-specs=16.2
  - sysroot_linux-64=2.34
  - cmake=4.4
  - ninja=1.13
  - pkgconf=2.5
  # Checks
  - clang-tools=22.1
  - clang-22=22.1 # For the compiler headers that clang-tidy reads.
  - cmocka=2.0
  - shellcheck=0.11
  # GPU, with a software driver for machines that have none
  - wgpu-native=27.0.4
  - webgpu-headers=0.0.0.2024.11.12.bac5208
  - libvulkan-loader=1.4
  - mesa-lavapipe=26.2
  # Window, input and audio device
  - sdl3=3.4
  # Rigid bodies
  - jolt-physics=5.5
  # JSON
  - jansson=2.15
  - simdjson=4.6
  # Images, meshes, sounds and text
  - libpng=1.6
  - libdeflate=1.26
  - libjpeg-turbo=3.2
  - libwebp-base=1.6
  - meshoptimizer=1.0
  - draco=1.5
  - libsndfile=1.2
  - freetype=2.14
  - font-ttf-dejavu-sans-mono=2.37
