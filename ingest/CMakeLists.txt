add_subdirectory(input)
add_subdirectory(json)
add_subdirectory(xplane)

tracezoom_library(ingest FOLDERS .
  USES tracezoom::index tracezoom::input tracezoom::json tracezoom::xplane PkgConfig::RE2)
add_subdirectory(capture)
