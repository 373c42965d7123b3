"""A small run of each kind. They go to `run`, and need `INPUTS` in the working folder."""

from program import ROOT

STORED = ROOT / "tests" / "stored" / "v1"
INPUTS = STORED / "inputs"

RUNS = {
    "test": "test dave2 --budget 9 --speed-limit 45 --map-size 100 --seed 5",
    "roads search": "roads search --driver planner --risk 1.5 --budget 1500",
    "roads compete": "roads compete --driver planner --risk 1.4 --generators elites,crag,random "
    "--repetitions 2 --budget 200",
    "billboard attack": "billboard attack --rounds 4 --cells 5 --runs 12",
    "billboard study": "billboard study --parts cut-on --techniques deepbillboard --iterations 20 "
    "--runs 4",
    "parking search": "parking search --tests 40",
    "parking study": "parking study --parts comparison --strategies random,adaptive --runs 2 "
    "--tests 10",
    "assess": "assess --model redness.onnx --drawn 4",
    "evaluate": "evaluate history.jsonl --selector default,curvature --folds 3",
    "regress": "regress baseline --driver dave2 --speed-limit 40",
    "harden": "harden baseline --rounds 2 --frames 256 --budget 3",
}
