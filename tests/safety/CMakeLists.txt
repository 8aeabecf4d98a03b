tracezoom_test(safety FOLDERS . USES tracezoom::http tracezoom::generator)
