tracezoom_test(catalog FOLDERS . USES tracezoom::catalog)
