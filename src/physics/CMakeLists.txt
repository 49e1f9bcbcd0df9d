find_package(Jolt REQUIRED CONFIG)
khora_use_library(khora-engine Jolt HEADER Jolt/Jolt.h)

# Jolt's target picks its definitions by our build type, but they must be those of the library. A package that has only
# a Distribution build gets that build's definitions in every build type.
get_target_property(jolt_builds Jolt::Jolt IMPORTED_CONFIGURATIONS)
get_target_property(jolt_definitions Jolt::Jolt INTERFACE_COMPILE_DEFINITIONS)
if(jolt_builds STREQUAL "DISTRIBUTION")
    string(REGEX REPLACE "\\$<\\$<CONFIG:[^>]*>:[^>]*>" "" jolt_definitions "${jolt_definitions};NDEBUG")
endif()

# For code that includes Jolt's headers. Nothing else is compiled for Jolt's instruction set.
add_library(khora-jolt-settings INTERFACE)
target_compile_definitions(khora-jolt-settings INTERFACE ${jolt_definitions})
target_compile_options(khora-jolt-settings INTERFACE
    $<TARGET_PROPERTY:Jolt::Jolt,INTERFACE_COMPILE_OPTIONS> -fno-rtti)
target_include_directories(khora-jolt-settings SYSTEM INTERFACE
    $<TARGET_PROPERTY:Jolt::Jolt,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(khora-jolt-settings INTERFACE ${KHORA_Jolt_LIBRARY})

add_library(khora-jolt OBJECT jolt_bodies.cpp jolt_joints.cpp jolt_shapes.cpp jolt_space.cpp)
khora_configure_target(khora-jolt)
target_include_directories(khora-jolt PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(khora-jolt PRIVATE khora-jolt-settings)

if("JPH_USE_AVX2" IN_LIST jolt_definitions)
    set_property(SOURCE processor.c TARGET_DIRECTORY khora-engine PROPERTY COMPILE_DEFINITIONS KHORA_JOLT_USES_AVX2)
endif()

target_sources(khora-engine PRIVATE $<TARGET_OBJECTS:khora-jolt>
    blueprint.c bodies.c casts.c characters.c contacts.c debris.c debug_lane.c forces.c joints.c mesh_shapes.c mirrors.c
    omi.c omi_fields.c physics_agent.c poses.c processor.c shape_cache.c shapes.c space.c standard_lane.c sync.c)
