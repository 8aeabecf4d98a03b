tracezoom_test(base FOLDERS .)
