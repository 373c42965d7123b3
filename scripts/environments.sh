# Creates and enters the conda-forge environments. Sourced by ./dev, which sets $root.

home=${SKIDPAD_HOME:-${XDG_CACHE_HOME:-$HOME/.cache}/skidpad}

find_conda() {
  local candidate
  for candidate in "${MAMBA_EXE:-}" micromamba "$home/bin/micromamba" mamba conda "${CONDA_EXE:-}"; do
    if [[ -n $candidate ]] && command -v "$candidate"; then return; fi
  done
  return 1
}

download_micromamba() {
  local url=${SKIDPAD_MICROMAMBA_URL:-https://github.com/mamba-org/micromamba-releases/releases/latest/download/micromamba-linux-64}
  local download="$home/bin/micromamba.download"
  mkdir -p "$home/bin"
  echo "Downloading $url" >&2
  if command -v curl >/dev/null; then curl -fsSL -o "$download" "$url"; else wget -q -O "$download" "$url"; fi
  chmod +x "$download"
  "$download" --version >/dev/null
  mv "$download" "$home/bin/micromamba"
  echo "Saved as $home/bin/micromamba" >&2
}

require_conda() {
  if find_conda >/dev/null; then return; fi
  echo "skidpad takes its compiler and libraries from conda-forge, and found no micromamba, mamba or conda." >&2
  local answer=n
  if [[ -t 0 ]]; then read -r -p "Download micromamba (one file) into $home/bin? [y/N] " answer; fi
  if [[ $answer != [yY]* ]]; then
    echo "Run './dev bootstrap' to download micromamba into $home/bin, then try again." >&2
    exit 2
  fi
  download_micromamba
}

# ensure_environment NAME FILE sets $prefix. The folder is named after the file's pins, so a change
# of pins gets a fresh environment and checkouts with the same pins share one.
ensure_environment() {
  prefix="$home/$1-$(sed 's/ *#.*//; /^$/d' "$root/$2" | sha256sum | cut -c1-10)"
  if [[ -f $prefix/.complete ]]; then return; fi
  require_conda
  mkdir -p "$home"
  (
    flock 8
    if [[ -f $prefix/.complete ]]; then exit; fi
    echo "Creating $prefix from $2. This happens once and takes a few minutes." >&2
    rm -rf "$prefix"
    conda=$(find_conda)
    export PIP_ROOT_USER_ACTION=ignore
    # Some installers write scratch files beside the environment file.
    cp "$root/$2" "$prefix.yml"
    if [[ $conda == *micromamba ]]; then
      "$conda" create --yes --quiet --prefix "$prefix" --file "$prefix.yml" >&2
    else
      CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$conda" env create --quiet --prefix "$prefix" --file "$prefix.yml" >&2
    fi
    touch "$prefix/.complete"
  ) 8>"$prefix.lock"
}

use_build_environment() {
  ensure_environment build environment.yml
  export SKIDPAD_ENV=$prefix
  if [[ $PATH != "$prefix/bin:"* ]]; then export PATH="$prefix/bin:$PATH"; fi
  export SKIDPAD_HOME=$home CCACHE_DIR=${CCACHE_DIR:-$home/ccache} CCACHE_BASEDIR=$root
}

use_peer_environment() {
  ensure_environment peers environment-peers.yml
  export SKIDPAD_PEERS=$prefix
}

# The build environment, and the packages that only the Python module's tests need.
use_module_test_environment() {
  use_build_environment
  local pins="$root/tests/python/requirements.txt" folder
  folder="$SKIDPAD_ENV-tests-$(sha256sum <"$pins" | cut -c1-10)"
  (
    flock 8
    if [[ -f $folder/.complete ]]; then exit; fi
    echo "Creating $folder from tests/python/requirements.txt." >&2
    python -m venv --clear --system-site-packages --without-pip "$folder"
    "$folder/bin/python" -m pip install --quiet --no-deps --no-compile --requirement "$pins" >&2
    # The client of the competition's BeamNG.tech 0.26, beside today's.
    "$folder/bin/python" -m pip install --quiet --no-deps --no-compile --target "$folder/old-clients" beamngpy==1.24 >&2
    touch "$folder/.complete"
  ) 8>"$folder.lock"
  export SKIDPAD_TEST_PYTHON=$folder/bin/python
  unset PYTHONDONTWRITEBYTECODE # Only what is imported gets compiled, and only once.
}

use_browser_environment() {
  ensure_environment browser tests/support/browser.yml
  export SKIDPAD_BROWSER=$prefix
}
