#!/usr/bin/env bash
# install_test.sh BUILD_FOLDER [FLAGS FOR CMAKE...] installs into a new folder and uses the result.
set -euxo pipefail
here=$(cd "$(dirname "$0")" && pwd)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cmake --install "$1" --prefix "$folder/usr" >/dev/null
cd "$folder"
PATH=$folder/usr/bin:$PATH

[[ $(tracezoom --version) == "tracezoom "[0-9]* ]]
[[ $(capture_tpu_profile --help) == *--service_addr* ]]

# shellcheck source=cli/completion.sh
source usr/share/bash-completion/completions/tracezoom
completions() {
  COMP_WORDS=(tracezoom "$@") COMP_CWORD=$#
  _tracezoom tracezoom
  echo "${COMPREPLY[*]}"
}
[[ $(completions ver) == verify ]]
[[ $(completions serve logs --tls) == "--tls_cert --tls_key" ]]
[[ $(completions serve lo) == "" ]]

cp "$here/count_slices.cc" .
cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.25)
project(outside CXX)
find_package(tracezoom CONFIG REQUIRED)
add_executable(count_slices count_slices.cc)
target_link_libraries(count_slices PRIVATE tracezoom::catalog)
END
cmake -S . -B build -DCMAKE_PREFIX_PATH="$folder/usr" "${@:2}"
cmake --build build
tracezoom generate --slices 1234 trace.json
[[ $(build/count_slices trace.json) == 1234 ]]
