"""What the commands that the program hands to Python have in common."""

import signal
import sys
import traceback
from collections.abc import Callable

from skidpad._core import InputError, SimulatorError

BAD_INPUT = 2
TOOL_ERROR = 3


def exit_code_of(work: Callable[[], int]) -> int:
    try:
        return work()
    except (InputError, ImportError, SimulatorError, OSError) as error:
        print(f"skidpad: {error}", file=sys.stderr)
        return BAD_INPUT if isinstance(error, InputError | ImportError) else TOOL_ERROR
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except Exception:
        traceback.print_exc()
        return TOOL_ERROR
