tracezoom_test(xplane FOLDERS . USES tracezoom::xplane)
