tracezoom_library(input FOLDERS .
  USES tracezoom::model tracezoom::storage PkgConfig::ISAL PkgConfig::ZSTD)
