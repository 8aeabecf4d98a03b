tracezoom_library(capture FOLDERS .
  USES tracezoom::ingest tracezoom::capture_proto tracezoom::profiler_proto)
