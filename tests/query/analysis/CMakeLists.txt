tracezoom_test(analysis FOLDERS . USES tracezoom::http)
