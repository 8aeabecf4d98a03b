tracezoom_test(xprof FOLDERS . USES tracezoom::http)
