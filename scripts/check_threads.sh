# Runs each command that starts threads under ThreadSanitizer. Sourced by ./dev, which sets $root.

check_threads() {
  local folder command code failed=0
  folder=$(mktemp -d)
  cp -r "$root/tests/stored/v1/inputs/." "$folder"
  export TSAN_OPTIONS="exitcode=66 suppressions=$root/tests/support/thread_suppressions.txt"
  while read -r command; do
    code=0
    # shellcheck disable=SC2086
    (cd "$folder" && "$root/build/threads/skidpad" $command --threads 3 >/dev/null) || code=$?
    if ((code == 4)); then code=0; fi # A verdict, as 1 is.
    if ((code > 1)); then failed=1; fi
    echo "$( ((code > 1)) && echo FAILED || echo ok): $command"
  done <<'COMMANDS'
drive history.jsonl --driver planner
roads check history.jsonl
roads search --budget 6 --speed-limit 45 --map-size 100
test planner --risk 1.5 --budget 100
test dave2 --budget 6 --batch 2 --map-size 100 --no-shrink
roads compete --driver planner --risk 1.4 --repetitions 1 --budget 30
billboard attack --rounds 2 --cells 3 --runs 4
billboard study --parts cut-on --techniques deepbillboard --iterations 2 --runs 2
parking search --strategy cnn --tests 4 --epochs 1 --rounds 2
parking study --parts comparison --strategies random,adaptive --runs 2 --tests 4
assess --model redness.onnx --drawn 2
evaluate history.jsonl --folds 2
regress baseline
collect --frames 12 --out frames
train driver --frames 64 --out new.onnx
COMMANDS
  rm -r "$folder"
  return $failed
}
