tracezoom_test(write FOLDERS . USES tracezoom::fake_cloud tracezoom::input)
