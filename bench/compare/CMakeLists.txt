add_executable(floors)
tracezoom_fill_target(floors FOLDERS . USES tracezoom::storage PkgConfig::ISAL PkgConfig::ZSTD)
