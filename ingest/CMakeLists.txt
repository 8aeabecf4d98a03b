add_subdirectory(xplane)

tracezoom_library(ingest FOLDERS . USES tracezoom::model tracezoom::storage)
