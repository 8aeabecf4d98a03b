# shellcheck shell=bash
# Gets the compiler and the libraries. Needs $root and packages.sh. See docs/install.md.

# Prints "apt" or "conda".
choose_toolchain() {
  if [[ $(. /etc/os-release && echo "$ID") == debian ]] &&
    { [[ -z $(missing_packages "${BUILD_PACKAGES[@]}") ]] || ((EUID == 0)) || sudo -v; }; then
    echo apt
  else
    echo conda
  fi 2>/dev/null
}

# Makes the environment of environment.yml, unless that has been done, and puts it to use.
enter_conda_environment() {
  local folder=$DEV_CACHE/conda wanted=${root:?}/environment.yml tool
  if ! cmp -s "$wanted" "$folder/environment.yml"; then
    tool=$(type -P micromamba mamba conda | head -n 1) || true
    if [[ -z $tool ]]; then
      echo "Without root on Debian, building needs micromamba, mamba or conda on the PATH." \
        "If you have the libraries already, set TRACEZOOM_TOOLCHAIN=system." >&2
      return 1
    fi
    echo "Installing a compiler and libraries from conda-forge into $folder" >&2
    rm -rf "$folder"
    "$tool" env create --yes --quiet --prefix "$folder" --file "$wanted" >&2
    cp "$wanted" "$folder/environment.yml"
  fi
  export PATH=$folder/bin:$PATH CXX=$folder/bin/c++ CMAKE_PREFIX_PATH=$folder
}

# A build folder keeps the toolchain that it began with.
prepare_toolchain() {
  local note=$root/build/toolchain toolchain
  toolchain=${TRACEZOOM_TOOLCHAIN:-$(cat "$note" 2>/dev/null || choose_toolchain)}
  case $toolchain in
    apt) install_packages "${BUILD_PACKAGES[@]}" ;;
    conda) enter_conda_environment ;;
    system) ;;
    *) echo "TRACEZOOM_TOOLCHAIN must be apt, conda or system." >&2 && return 2 ;;
  esac
  if [[ -f $note && $(<"$note") != "$toolchain" ]]; then
    rm -f "$root/build/CMakeCache.txt" "$root/build/build.ninja"
  fi
  mkdir -p "$root/build" && echo "$toolchain" >"$note"
}
