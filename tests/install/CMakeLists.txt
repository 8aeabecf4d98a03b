# The test builds these against an installed tracezoom. This target is for editors and linters.
add_library(outside_program OBJECT EXCLUDE_FROM_ALL)
tracezoom_fill_target(outside_program FOLDERS . USES tracezoom::api)
set_target_properties(outside_program PROPERTIES UNITY_BUILD OFF)
target_compile_options(outside_program PRIVATE -UNDEBUG)

if(TRACEZOOM_SANITIZE)
  set(sanitizer_flag -fsanitize=${TRACEZOOM_SANITIZE})
endif()
add_test(NAME Install.GivesTheProgramCompletionAndAPackage
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install_test.sh ${PROJECT_BINARY_DIR} -G ${CMAKE_GENERATOR}
          -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -DCMAKE_CXX_FLAGS=${sanitizer_flag})

# Checks a tree that has the file `source`, and expects `complaint` about that file.
function(layers_test name source text complaint)
  set(root ${CMAKE_CURRENT_BINARY_DIR}/tangled/${name})
  file(WRITE ${root}/${source} "${text}\n")
  add_test(NAME Layers.${name}
    COMMAND ${CMAKE_COMMAND} -DROOT=${root} -P ${PROJECT_SOURCE_DIR}/cmake/check_layers.cmake)
  # CMake wraps its messages.
  string(REPLACE " " "[ \n]+" pattern "${source} ${complaint}")
  set_tests_properties(Layers.${name} PROPERTIES PASS_REGULAR_EXPRESSION "${pattern}")
endfunction()

layers_test(AnIncludeFromALaterLayerIsRefused index/read/a.h
  [[#include "query/run/run.h"]] "may not have")
layers_test(ALaterFolderOfTheSameParentIsRefused query/server/live/a.h
  [[#include "query/server/grpc/b.h"]] "may not have .* one way")
layers_test(OneFormatMayNotIncludeAnother ingest/formats/one/a.h
  [[#include "ingest/formats/other/b.h"]] "may not have .* one way")
layers_test(ARelativeIncludeIsRefused cli/a.h [[#include "../tests/b.h"]] "may not have")
layers_test(AFolderMustBeListed query/new/a.h "" "is in no layer")
layers_test(APublicHeaderIncludesNoInternalOne include/tracezoom/a.h
  [[#include "index/base/status.h"]] "may not have .* only")
layers_test(OnlyStorageTouchesFiles query/run/a.cc "#include <fstream>" "may not touch files")
layers_test(OnlyStartThreadMakesThreads query/run/a.cc "auto t = std::jthread(f);" "may not make")
set(mark "namespace tracezoom {\nstruct Mark {")
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/tangled/ATypeIsDefinedOnce/index/read/a.h "${mark}\n")
layers_test(ATypeIsDefinedOnce query/run/b.h "${mark}" "may not define tracezoom::Mark")
