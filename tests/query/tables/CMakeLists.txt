tracezoom_test(tables FOLDERS . USES tracezoom::tables)
target_sources(tables_test PRIVATE ../analysis/model_run.cc)
