tracezoom_test(capture FOLDERS . USES tracezoom::capture tracezoom::catalog)
target_sources(capture_test PRIVATE ../xplane/xspace_builder.cc)
