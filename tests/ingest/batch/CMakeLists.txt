tracezoom_test(batch FOLDERS . USES tracezoom::catalog tracezoom::fake_cloud)
