tracezoom_library(xplane FOLDERS . wire derive USES tracezoom::model tracezoom::storage)
