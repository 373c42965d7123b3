# Runs libFuzzer on the readers of tests/fuzz. Sourced by ./dev, which sets $root.

# fuzz [TARGET...]. Each keeps its corpus in build/fuzz/work/TARGET, and goes on from there.
fuzz() {
  local targets=("$@") target failed=0
  if ((!$#)); then mapfile -t targets < <(ls "$root/tests/fuzz/inputs"); fi
  export ASAN_SYMBOLIZER_PATH=$SKIDPAD_FUZZ/bin/llvm-symbolizer-22
  # Torch reports a refused allocation as an error, which is what a user would get.
  export ASAN_OPTIONS=allocator_may_return_null=1:max_allocation_size_mb=1024:quarantine_size_mb=32
  export UBSAN_OPTIONS=print_stacktrace=1
  for target in "${targets[@]}"; do
    local work="$root/build/fuzz/work/$target"
    mkdir -p "$work/corpus"
    # In memory, because each input is written to a file.
    if [[ -L $work/current ]]; then rm -rf "$(readlink "$work/current")"; fi
    ln -sfn "$(mktemp -d -p /dev/shm)" "$work/current"
    if (cd "$work" && "$root/build/fuzz/tests/fuzz/skidpad_fuzz" corpus -max_len=65536 -timeout=20 \
      -rss_limit_mb=4096 -max_total_time="${SKIDPAD_FUZZ_SECONDS:-600}" >log 2>&1); then
      echo "$target: $(grep -m1 '^Done' "$work/log")"
    else
      echo "$target: FAILED. See $work/log; the input is the newest file in $work/current"
      failed=1
    fi
  done
  return $failed
}
