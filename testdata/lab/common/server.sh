# Runs a lab's server.py. The lab sets here, run, tools and served, and sources this.

# True while the recorded pid still runs this lab's server, which names the file that it serves.
alive() {
  [[ -f $run/server.pid ]] && grep -qsF "$served" "/proc/$(<"$run/server.pid")/cmdline"
}

# serve CONTENT ARG... starts the server with that content in its file, unless it runs.
serve() {
  install
  alive && return
  mkdir -p "$run"
  eval "$(print_env)"
  echo "$1" >"$served"
  : >"$run/server.log"
  setsid "$tools/bin/python" -B "$here/server.py" "${@:2}" "$served" </dev/null >"$run/server.log" 2>&1 &
  echo $! >"$run/server.pid"
  for _ in {1..300}; do
    sleep 0.2
    grep -q '^listening' "$run/server.log" && return
    alive || break
  done
  down
  die "the server did not start; see $run/server.log"
}

down() {
  if alive; then kill "$(<"$run/server.pid")"; fi
  while alive; do sleep 0.05; done
  rm -f "$run/server.pid"
}
