#pragma once

// The parts of an exhibit that every method with a car and a road shares.

#include <functional>

#include "skidpad/drivers/subject.h"
#include "skidpad/run/case.h"
#include "skidpad/run/exhibit.h"

namespace skidpad {

// For a camera, gives a function from the car's pose to the whole frame.
using FrameSource = std::function<std::function<Image(const Pose&)>(const Camera&)>;
FrameSource RenderedFrames(const Scene& scene);

std::vector<Exhibit::Stroke> RoadStrokes(const Scene& scene);
std::vector<Vec2> OutlineOf(const Footprint& body);
Exhibit::Stroke BoardStroke(const Board& board);
// Thinned out, if it is long.
std::vector<Vec2> PathOf(const Drive& drive);

// The subject's view at the `shown` samples, with any path or mask that it decodes.
void AddMoments(std::span<const DriveSample> samples, const std::vector<std::size_t>& shown,
                const Scene& scene, const Car& car, const Subject& subject,
                const FrameSource& frames, Exhibit& exhibit);
// The trajectory, the plots, and a replay of the last seconds.
void AddDrive(const Scene& scene, const Car& car, const Drive& drive, const Subject& subject,
              const FrameSource& frames, Exhibit& exhibit);

// The paths that two outcomes store, from above, around the later failure.
std::string BothPathsSvg(const Scene& scene, const Car& car, const Outcome& before,
                         const Outcome& after);

}  // namespace skidpad
