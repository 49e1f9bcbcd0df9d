# The package file of the cmocka that scripts/test-windows.sh builds. Debian's version lacks two assertions.
add_library(cmocka::cmocka SHARED IMPORTED)
set_target_properties(cmocka::cmocka PROPERTIES
    IMPORTED_IMPLIB ${CMAKE_CURRENT_LIST_DIR}/build/src/libcmocka.dll.a
    INTERFACE_INCLUDE_DIRECTORIES ${CMAKE_CURRENT_LIST_DIR}/source/include
    INTERFACE_COMPILE_OPTIONS
        "-Dassert_int_in_range=assert_in_range;-Dassert_double_equal(a,b,e)=assert_true(__builtin_fabs((a)-(b))<=(e))")
