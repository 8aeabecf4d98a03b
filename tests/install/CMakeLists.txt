# The test builds it against an installed tracezoom. This target is for editors and linters.
add_executable(outside_program EXCLUDE_FROM_ALL)
tracezoom_fill_target(outside_program FOLDERS . USES tracezoom::catalog)

if(TRACEZOOM_SANITIZE)
  set(sanitizer_flag -fsanitize=${TRACEZOOM_SANITIZE})
endif()
add_test(NAME Install.GivesTheProgramCompletionAndAPackage
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install_test.sh ${PROJECT_BINARY_DIR} -G ${CMAKE_GENERATOR}
          -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -DCMAKE_CXX_FLAGS=-DNDEBUG
          -DCMAKE_EXE_LINKER_FLAGS=${sanitizer_flag})

add_test(NAME Layers.AnIncludeFromALaterLayerIsRefused
  COMMAND ${CMAKE_COMMAND} -DROOT=${CMAKE_CURRENT_BINARY_DIR}/tangled
          -P ${PROJECT_SOURCE_DIR}/cmake/check_layers.cmake)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/tangled/index/read/a.h "#include \"query/engine/run.h\"\n")
set_tests_properties(Layers.AnIncludeFromALaterLayerIsRefused PROPERTIES
                     PASS_REGULAR_EXPRESSION "index/read/a.h may not have")
