#pragma once

#include "skidpad/methods/assessment/classifier_card.h"
#include "skidpad/methods/assessment/stopping/approach.h"
#include "skidpad/run/exhibit.h"

namespace skidpad::assessment {

// The approach from above, its speed and scores, and a replay with the detector's boxes.
Exhibit ExhibitOf(const Junction& junction, const Approach& approach, const ClassifierCard& card);

}  // namespace skidpad::assessment
