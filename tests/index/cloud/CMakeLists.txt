tracezoom_library(fake_cloud FOLDERS fake USES tracezoom::storage PkgConfig::HTTPLIB)
target_compile_options(tracezoom_fake_cloud PRIVATE -O0)
tracezoom_test(cloud FOLDERS . USES tracezoom::fake_cloud)
