foreach(name toolchain layers)
    add_test(NAME scripts-${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh)
    set_tests_properties(scripts-${name} PROPERTIES LABELS release-only SKIP_RETURN_CODE 77 TIMEOUT 300)
endforeach()
