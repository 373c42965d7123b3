# A GitHub Actions workflow that stops a model with new failures. See docs/tutorial.md.
# The repository holds model.onnx, model.toml and the run folder "baseline", and has skidpad's
# source as a submodule in tools/skidpad.
name: Driving model gate
# A pull request can use the default branch's cache, but not another pull request's.
on:
  pull_request:
  push:
    branches: [main]

jobs:
  regress:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          lfs: true
          submodules: true
      - id: cache
        uses: actions/cache/restore@v4
        with:
          path: ~/.cache/skidpad
          key: skidpad-${{ hashFiles('tools/skidpad/environment.yml', 'tools/skidpad/src/**', 'tools/skidpad/app/**') }}
          restore-keys: skidpad-
      - name: Build skidpad
        run: |
          tools/skidpad/dev bootstrap
          tools/skidpad/dev build
          echo "$PWD/tools/skidpad/build/release" >> "$GITHUB_PATH"
      # Before the gate, so that a failing gate does not lose the build.
      - if: ${{ steps.cache.outputs.cache-hit != 'true' }}
        uses: actions/cache/save@v4
        with:
          path: ~/.cache/skidpad
          key: ${{ steps.cache.outputs.cache-primary-key }}
      - name: Rerun the baseline
        run: skidpad regress baseline --driver model.onnx --out gate
      - if: ${{ !cancelled() }}
        run: cat gate/summary.md >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: skidpad-gate
          path: gate
