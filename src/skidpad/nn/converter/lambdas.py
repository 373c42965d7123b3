"""Reads the bytecode of a Keras Lambda as arithmetic. Nothing of it is run."""

import base64
import contextlib
import io
import operator
import re
from collections.abc import Callable
from typing import Any

import xdis
from refusal import Refusal

# A number, "x" for the layer's input, or [operator, left, right].
Expression = Any

OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "**": operator.pow,
}
OLD_NAMES = {"ADD": "+", "SUBTRACT": "-", "MULTIPLY": "*", "TRUE_DIVIDE": "/", "POWER": "**"}
BINARY_OP_CODES = {0: "+", 10: "-", 5: "*", 11: "/", 8: "**"}  # In place, each is 13 more.
IDLE = {"RESUME", "CACHE", "NOP", "COPY_FREE_VARS", "EXTENDED_ARG", "UNARY_POSITIVE"}

# Keras does not note which Python wrote the bytecode, so each one's reading is tried.
MAGIC_NUMBERS = {
    (2, 7): 62211,
    (3, 5): 3351,
    (3, 6): 3379,
    (3, 7): 3394,
    (3, 8): 3413,
    (3, 9): 3425,
    (3, 10): 3439,
    (3, 11): 3495,
    (3, 12): 3531,
    (3, 13): 3571,
    (3, 14): 3627,
}


def evaluate(expression: Expression, x: Any) -> Any:
    if isinstance(expression, int | float):
        return expression
    if expression == "x":
        return x
    symbol, left, right = expression
    return OPERATORS[symbol](evaluate(left, x), evaluate(right, x))


def number(value: object) -> Expression:
    if not isinstance(value, int | float):
        raise TypeError(value)
    return value


def combine(symbol: str, left: Expression, right: Expression) -> Expression:
    if isinstance(left, int | float) and isinstance(right, int | float):
        return number(OPERATORS[symbol](float(left), right))
    if len(str(left)) + len(str(right)) > 10_000:
        raise OverflowError
    return [symbol, left, right]


def instructions(code: Any, version: tuple[int, int]) -> list[tuple[str, int]]:
    names = xdis.get_opcode(version, xdis.version_info.PythonImplementation.CPython)
    stream = iter(code.co_code)
    listed = []
    for byte in stream:
        if version >= (3, 6):
            argument = next(stream)
        else:
            argument = next(stream) + 256 * next(stream) if byte >= names.HAVE_ARGUMENT else 0
        listed.append((names.opname[byte], argument))
    return listed


def follow(code: Any, version: tuple[int, int], given: dict[str, Any]) -> Expression:
    """Steps through the code with expressions in place of values. Raises at anything else."""
    names = list(code.co_varnames)
    values = {name: number(value) for name, value in given.items()} | {names[0]: "x"}
    stack: list[Expression] = []
    for name, argument in instructions(code, version):
        kind, _, detail = name.replace("_BORROW", "").partition("_")
        if name in IDLE:
            continue
        if name == "RETURN_VALUE":
            (result,) = stack
            return result
        if name in ("LOAD_CONST", "LOAD_SMALL_INT"):
            stack.append(number(code.co_consts[argument]) if detail == "CONST" else argument)
        elif name == "LOAD_DEREF":
            first = len(names) if version >= (3, 11) else 0
            stack.append(values[code.co_freevars[argument - first]])
        elif detail.startswith("FAST"):
            # Since Python 3.13, one instruction may load or store twice.
            twice = detail != "FAST"
            steps = [(kind, argument >> 4), (detail.split("_")[1], argument & 15)] if twice else []
            for verb, index in steps or [(kind, argument)]:
                if {"LOAD": True, "STORE": False}[verb]:
                    stack.append(values[names[index]])
                else:
                    values[names[index]] = stack.pop()
        elif name == "UNARY_NEGATIVE":
            stack.append(combine("*", stack.pop(), -1))
        elif kind in ("BINARY", "INPLACE"):
            right, left = stack.pop(), stack.pop()
            if detail == "OP":
                symbol = BINARY_OP_CODES[argument - 13 if 13 <= argument < 26 else argument]
            else:
                symbol = "/" if detail == "DIVIDE" else OLD_NAMES[detail]
            whole = detail == "DIVIDE" and isinstance(left, int) and isinstance(right, int)
            stack.append(left // right if whole else combine(symbol, left, right))
        else:
            raise TypeError(name)
    raise TypeError("no result")


def items_of(stored: Any) -> list[Any]:
    """Keras has written a tuple in three ways."""
    if isinstance(stored, dict):
        return list(stored.get("items") or stored["config"]["value"])
    return list(stored or [])


def saved_parts(function: Any) -> list[Any]:
    """The code, the defaults of its arguments, and its closure."""
    if isinstance(function, str):
        return [function, None, None]
    if isinstance(function, dict) and "code" in function.get("config", {}):
        return [function["config"].get(key) for key in ("code", "defaults", "closure")]
    return items_of(function)


def read_lambda(config: dict[str, Any]) -> Expression:
    readings = []
    function = config["function"]
    # Of a named function, Keras 3 saves only the name.
    is_named = isinstance(function, dict) and isinstance(function.get("config"), str)
    words = [function["config"]] if is_named else []
    for version, magic in MAGIC_NUMBERS.items():
        # Another version's bytecode can fail in any way.
        with contextlib.suppress(Exception), contextlib.redirect_stderr(io.StringIO()):
            text, defaults, closure = saved_parts(function)
            is_base64 = re.fullmatch(r"[A-Za-z0-9+/=\s]+", text)
            data = base64.b64decode(text) if is_base64 else text.encode("raw_unicode_escape")
            code = xdis.unmarshal.load_code(io.BytesIO(data), magic)
            words = words or [str(word) for word in code.co_names]
            parameters = code.co_varnames[: code.co_argcount]
            given = dict(zip(reversed(parameters), reversed(items_of(defaults)), strict=False))
            given |= dict(zip(code.co_freevars, items_of(closure), strict=True))
            readings.append(follow(code, version, given | (config.get("arguments") or {})))
    if readings and all(reading == readings[0] for reading in readings):
        return readings[0]
    uses = f" (it uses {', '.join(words)[:100]})" if words else ""
    raise Refusal(
        f"the Lambda layer '{config.get('name')}' is not plain arithmetic on its input{uses}, and "
        "no code from a file is run. Save the model with a built-in layer in its place, such as "
        "Resizing or Cropping2D, or export it as ONNX where it was trained"
    )
