# A conda package of the shared libraries, the headers and the program:
#   rattler-build build --recipe packaging/recipe.yaml --channel conda-forge
package:
  name: khora
  version: 0.1.0

source:
  path: ..

build:
  number: 0
  script:
    - cmake -S . -B build-conda -G Ninja $CMAKE_ARGS -DBUILD_SHARED_LIBS=ON -DCMAKE_INSTALL_PREFIX="$PREFIX"
    - cmake --build build-conda --parallel "$CPU_COUNT"
    - cmake --install build-conda

requirements:
  build:
    - gcc_linux-64 16.*
    - gxx_linux-64 16.*
    - sysroot_linux-64 2.34.*
    - cmake >=4.4
    - ninja
    - pkgconf
  host:
    - draco 1.5.*
    - font-ttf-dejavu-sans-mono
    - freetype
    - jansson
    - jolt-physics 5.5.*
    - libjpeg-turbo
    - libpng
    - libdeflate
    - libsndfile
    - libwebp-base
    - meshoptimizer 1.0.*
    - sdl3 3.4.*
    - simdjson 4.6.*
    - webgpu-headers ==0.0.0.2024.11.12.bac5208
    - wgpu-native 27.0.4.*
  run:
    # These few do not add themselves.
    - draco 1.5.*
    - jolt-physics 5.5.*
    - libvulkan-loader
    - mesa-lavapipe
    - meshoptimizer 1.0.*
    - webgpu-headers ==0.0.0.2024.11.12.bac5208
    - wgpu-native 27.0.4.*
  run_exports:
    - ${{ pin_subpackage("khora", upper_bound="x.x") }}

tests:
  - script:
      - khora --version
      - khora demo --headless --size 160x90 --frames 2 --log run.jsonl
      - khora replay run.jsonl

about:
  summary: A real-time 3D engine that holds its frame rate by itself
  license: Apache-2.0 AND Bitstream-Vera # The second is for the embedded font.
  license_file:
    - LICENSE
    - NOTICE
