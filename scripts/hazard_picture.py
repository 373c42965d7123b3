"""Draws docs/hazards.jpg into the file that it is given. It needs matplotlib."""

import math
import sys
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

import skidpad

LEVELS = {
    "shadows": (50, 85, 97),
    "worn_paint": (30, 60, 95),
    "tar_seams": (5, 15, 35),
    "old_lines": (25, 60, 100),
    "patched_asphalt": (15, 40, 70),
    "wet_road": (15, 40, 75),
    "fog": (0.4, 0.75, 1),
    "rain": (4, 15, 70),
    "glare": (20, 60, 200),
    "night": (4, 10, 15),
    "camera_pitch": (2, 7, 15),
    "camera_yaw": (2, 10, 20),
    "camera_roll": (2, 7, 15),
    "camera_height": (-0.1, -0.4, -0.8),
    "lens_dirt": (5, 15, 50),
    "blur": (0.6, 2, 5),
    "sensor_noise": (4, 12, 30),
    "exposure": (-3, 1.5, 3),
    "dusk": (0.3, 0.7, 1),
    "latency": (100, 200, 400),
    "dropped_frames": (20, 60, 85),
    "steering_offset": (0.5, 2, 4),
}
UNSEEN = ("latency", "dropped_frames", "steering_offset")
SEED, FRAME = 3, 60


def road(heading_rad: float) -> Any:
    points = np.array([0, 30, 60, 90 + 5j, 115 + 20j]) * np.exp(1j * heading_rad) + 200 + 200j
    return np.stack([points.real, points.imag], axis=1)


def drive(heading_rad: float, wave_rad: float = 0, **conditions: Any) -> skidpad.Trace:
    driver = skidpad.Driver(
        lambda task: lambda seen: wave_rad * math.sin(4 * seen.time_s),
        camera=skidpad.Camera(320, 180, 50),
    )
    settings: dict[str, Any] = {"dusk": 0, "jitter": 0, "oob_tolerance": 1} | conditions
    return skidpad.trace(road(heading_rad), driver, frames=True, seed=SEED, **settings)


def frame_of(trace: skidpad.Trace, later: int = 0) -> Any:
    assert trace.frames is not None
    return trace.frames[FRAME + later]


def main() -> None:
    headings = np.linspace(0, 2 * math.pi, 24)
    to_sun = max(headings, key=lambda heading: frame_of(drive(heading, glare=60)).mean())
    figure, axes = plt.subplots(len(LEVELS) // 2, 6, figsize=(15, 17.5), layout="constrained")
    cells = [(name, level) for name, levels in LEVELS.items() for level in levels]
    for axis, (name, level) in zip(axes.flat, cells, strict=True):
        axis.set_title(f"{name} {level}", fontsize=11, pad=2)
        axis.set(xticks=[], yticks=[])
        if name in UNSEEN:
            samples = drive(to_sun, 0.06, **{name: level}).samples[:45]
            axis.plot(samples["time_s"], samples["asked_steer_rad"], "--", label="asked")
            axis.plot(samples["time_s"], samples["steer_rad"], label="wheels")
            axis.set_ylim(-0.14, 0.14)
            axis.legend(loc="lower left", ncols=2, frameon=False)
        else:
            trace = drive(to_sun + (0 if name == "glare" else 1), **{name: level})
            axis.imshow(frame_of(trace, 42 if name == "old_lines" else 0))
    figure.savefig(sys.argv[1], dpi=100, pil_kwargs={"quality": 80})


if __name__ == "__main__":
    main()
