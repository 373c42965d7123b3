#pragma once

#include "skidpad/methods/selection/selector.h"

namespace skidpad::selection {

std::unique_ptr<Selector> TrainEnsemble(Roads history, const SelectorOptions& options);
std::unique_ptr<Selector> LoadEnsemble(const nn::Safetensors& file, const SelectorOptions& options);
std::unique_ptr<Selector> TrainDrvn(Roads history, const SelectorOptions& options);
std::unique_ptr<Selector> LoadDrvn(const nn::Safetensors& file, const SelectorOptions& options);
std::unique_ptr<Selector> MakeCurvature(const SelectorOptions& options);
std::unique_ptr<Selector> MakeRandom(const SelectorOptions& options);

}  // namespace skidpad::selection
