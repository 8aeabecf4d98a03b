tracezoom_library(engine FOLDERS engine USES tracezoom::index tracezoom::api_proto)
tracezoom_library(catalog FOLDERS catalog USES tracezoom::engine tracezoom::ingest)
tracezoom_library(http FOLDERS http USES tracezoom::catalog OpenSSL::SSL PkgConfig::HTTPLIB PkgConfig::ISAL)
