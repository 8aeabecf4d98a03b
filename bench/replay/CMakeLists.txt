tracezoom_library(replay FOLDERS . USES tracezoom::engine tracezoom::input tracezoom::bench_proto)
