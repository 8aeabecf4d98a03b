add_executable(tracezoom_bench)
tracezoom_fill_target(tracezoom_bench FOLDERS .
  USES tracezoom::analysis tracezoom::catalog tracezoom::generator tracezoom::replay
       tracezoom::fake_cloud benchmark::benchmark_main)
