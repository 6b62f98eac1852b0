# Installs a lab's programs. The lab sets root, tools and packages, and sources this.

die() { echo "lab: $*" >&2; exit 1; }

# Offers the packaged provider under OpenTofu's name for it, and allows no other source.
mirror_provider() {
  rm -rf "$root/providers"
  mkdir "$root/providers"
  cp -rs "$tools"/plugins/* "$root/providers/registry.opentofu.org"
  printf 'provider_installation {\n  filesystem_mirror {\n    path = "%s"\n  }\n}\n' \
    "$root/providers" >"$root/tofurc"
}

install() {
  [[ $(cat "$root/installed" 2>/dev/null) == "${packages[*]}" ]] && return
  command -v micromamba >/dev/null || die "micromamba is needed to install the tools"
  rm -rf "$tools"
  micromamba create -q -y -p "$tools" -c conda-forge "${packages[@]}" >&2
  mirror_provider
  echo "${packages[*]}" >"$root/installed"
}

# Runs the lab's scenarios.py, in the lab's environment.
scenarios() {
  eval "$(print_env)"
  LAB_RUN=$run PYTHONPATH=$here/../common exec python -B "$here/scenarios.py" "$@"
}
