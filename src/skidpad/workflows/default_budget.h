#pragma once

// What a test costs, from the model's size and never from a clock.

#include "skidpad/drivers/subject.h"
#include "skidpad/run/budget.h"

namespace skidpad {

// About a minute on two cores, but always enough for a pass.
std::size_t DefaultDrives(const Subject& subject, const Domain& domain);

// On an ordinary core. Nothing for a subject that only its host can run.
std::optional<double> SecondsAFrame(const Subject& subject);

// Such as "800 drives, which should take about 50 s on 2 threads."
std::string Forecast(const Subject& subject, const Domain& domain, Budget budget, int threads);
using OnStart = std::function<void(const std::string& forecast)>;

}  // namespace skidpad
