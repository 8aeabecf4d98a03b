tracezoom_library(ingest FOLDERS . USES tracezoom::model tracezoom::storage)
