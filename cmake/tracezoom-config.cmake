# What find_package(tracezoom) reads once tracezoom is installed.
include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/tracezoom-targets.cmake)
