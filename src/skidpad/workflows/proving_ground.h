#pragma once

#include "skidpad/report/kind.h"

namespace skidpad {

inline constexpr std::string_view kSpeedAxis = "speed";

// Something that an envelope can have more or less of.
struct Axis {
  std::string_view name;
  std::string_view unit;
  double start = 0;
  double end = 0;
  std::optional<double> everyday;  // Where ordinary days end.
  bool is_whole = false;           // Whether it has only whole levels.
};

struct Setting {
  std::string_view name;
  double level;
};

// What an envelope needs of one kind of subject: a few standard drives, at any level of any axis.
struct ProvingGround {
  Rig rig;
  Domain domain;
  bool sees = true;
  std::vector<Axis> own_axes;  // Beside the conditions and the speed.
  // The drive with that number, of `count`.
  std::function<Case(std::uint64_t seed, std::size_t number, std::size_t count,
                     std::span<const Setting>)>
      drive;
  std::function<double(const Outcome&)> margin_m;
  std::function<std::string(const Outcome&)>
      excuse;  // For a drive that is neither passed nor failed.
  // What the camera sees in a case, shortly before the moment that decided `decisive`.
  std::function<Image(const Case&, const Outcome& decisive)> frame;
};

// Lane keeping for a driver, and stopping at a sign for a detector.
ProvingGround ProvingGroundFor(const SubjectName& name, std::span<const Fields> overrides);

// Those of any kind of subject.
std::vector<std::string_view> EnvelopeAxisNames();

}  // namespace skidpad
