# Fails if a source includes from a layer that its own may not use. Every build runs it, as
# cmake -DROOT=FOLDER -P check_layers.cmake, since all targets share one include path.

# Each rule is a folder, and a pattern for the folders that it must not include from.
set(rules
  index           "ingest|query|bench|cli|tests"
  bench/generator "ingest|query|cli|tests"
  ingest          "query|bench|cli|tests"
  query/engine    "ingest|query/(catalog|http|grpc|web)"
  query           "bench|cli|tests"
  bench           "cli"
  cli             "tests")

while(rules)
  list(POP_FRONT rules layer forbidden)
  file(GLOB_RECURSE sources RELATIVE ${ROOT} ${ROOT}/${layer}/*.cc ${ROOT}/${layer}/*.h)
  foreach(source ${sources})
    file(STRINGS ${ROOT}/${source} lines REGEX "^# *include +[\"<](\\.\\.|${forbidden})/")
    if(lines)
      message(SEND_ERROR "${source} may not have ${lines}: dependencies run one way")
    endif()
  endforeach()
endwhile()
