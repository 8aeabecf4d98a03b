# Each of these folders includes only from those before it. Released callers link them as one.
tracezoom_library(engine FOLDERS engine scan clocks export
  USES tracezoom::index tracezoom::api_proto PkgConfig::RE2)
tracezoom_library(analysis FOLDERS analysis diff ../compat/query/analysis
  USES tracezoom::engine tracezoom::analysis_proto)
tracezoom_library(tables FOLDERS tables USES tracezoom::analysis)
find_path(FLATBUFFERS_INCLUDE_DIR flatbuffers/flatbuffers.h REQUIRED)  # Its builder is all headers.
target_include_directories(tracezoom_tables SYSTEM PRIVATE ${FLATBUFFERS_INCLUDE_DIR})
tracezoom_library(catalog FOLDERS catalog USES tracezoom::engine tracezoom::ingest)
tracezoom_library(xprof FOLDERS xprof USES tracezoom::engine tracezoom::formats tracezoom::xprof_proto)
add_subdirectory(service)
add_subdirectory(http)
add_subdirectory(web)
add_subdirectory(remote)
add_subdirectory(api)
