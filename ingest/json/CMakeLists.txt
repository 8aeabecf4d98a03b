tracezoom_library(json FOLDERS . USES tracezoom::input)
