tracezoom_test(replay FOLDERS . USES tracezoom::replay tracezoom::http tracezoom::generator)
