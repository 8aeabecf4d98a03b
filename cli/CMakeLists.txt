find_package(CLI11 CONFIG REQUIRED)

add_executable(tracezoom)
tracezoom_fill_target(tracezoom FOLDERS . USES tracezoom::http tracezoom::web tracezoom::generator CLI11::CLI11)
target_link_libraries(tracezoom PUBLIC tracezoom::replay)
target_link_libraries(tracezoom PUBLIC tracezoom::batch_proto tracezoom::remote)
set_source_files_properties(main.cc PROPERTIES
  COMPILE_DEFINITIONS TRACEZOOM_VERSION="${PROJECT_VERSION}")
# Parsing and printing gain nothing from optimisation, and compile twice as fast with little.
target_compile_options(tracezoom PRIVATE -Og)
add_custom_command(TARGET tracezoom POST_BUILD WORKING_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
  COMMAND ${CMAKE_COMMAND} -E create_symlink tracezoom capture_tpu_profile)
