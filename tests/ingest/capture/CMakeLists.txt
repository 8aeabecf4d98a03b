tracezoom_test(capture FOLDERS . USES tracezoom::capture tracezoom::catalog tracezoom::fake_cloud)
target_sources(capture_test PRIVATE ../xplane/xspace_builder.cc)
