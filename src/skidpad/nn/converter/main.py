"""main.py MODEL [STRUCTURE] writes model.onnx, or else the reason to the file `refusal`."""

import gc
import re
import sys
from pathlib import Path

from refusal import Refusal


def convert(model: Path, structure: Path | None) -> bytes:
    with model.open("rb") as file:
        is_tflite = file.read(8)[4:] == b"TFL3"
    # Imported late, because TensorFlow takes seconds and a refusal should not.
    if is_tflite:
        from from_tflite import from_tflite

        return from_tflite(model)
    from from_keras import from_keras

    return from_keras(model, structure)


def gist(error: BaseException) -> str:
    """Keras puts a whole configuration before the cause."""
    text = re.sub(r"\x1b\[\d+m", "", str(error)).rpartition("Exception encountered: ")[2]
    return " ".join(text.split())[:500] or type(error).__name__


def main(model: str, structure: str = "") -> None:
    try:
        converted = convert(Path(model), Path(structure) if structure else None)
    except Refusal as refusal:
        Path("refusal").write_text(str(refusal), errors="replace")
    except (ImportError, MemoryError):
        raise
    except Exception as error:
        Path("refusal").write_text(f"cannot be converted: {gist(error)}", errors="replace")
    else:
        Path("model.onnx").write_bytes(converted)


if __name__ == "__main__":
    gc.disable()  # It would walk TensorFlow's objects again and again.
    main(*sys.argv[1:])
    gc.freeze()
