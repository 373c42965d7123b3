"""A test lab for learned driving models. docs/reference/python.md is the manual."""

from skidpad import _libtorch  # noqa: F401, I001  It must look before _core loads libtorch.
from skidpad import _core
from skidpad._commands import (
    assess,
    attack_billboard,
    command,
    compete,
    doctor,
    drive,
    prioritize,
    regress,
    replay,
    search_parking,
    search_roads,
    shrink,
    test,
)
from skidpad._confirm import confirm
from skidpad._core import InputError, SimulatorError
from skidpad._objects import (
    Camera,
    Driver,
    GeneratorTask,
    Lot,
    LotSimulator,
    LotState,
    Model,
    Observation,
    Outcome,
    RoadGenerator,
    Scene,
    Simulator,
    State,
    Task,
)
from skidpad._runs import Run, Trace, trace

__version__ = _core.version()
__all__ = [
    "Camera",
    "Driver",
    "GeneratorTask",
    "InputError",
    "Lot",
    "LotSimulator",
    "LotState",
    "Model",
    "Observation",
    "Outcome",
    "RoadGenerator",
    "Run",
    "Scene",
    "Simulator",
    "SimulatorError",
    "State",
    "Task",
    "Trace",
    "assess",
    "attack_billboard",
    "command",
    "compete",
    "confirm",
    "doctor",
    "drive",
    "prioritize",
    "regress",
    "replay",
    "search_parking",
    "search_roads",
    "shrink",
    "test",
    "trace",
]
