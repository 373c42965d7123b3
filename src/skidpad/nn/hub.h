#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace skidpad::nn {

inline constexpr std::string_view kHubConfig = "config.json";
inline constexpr std::string_view kHubWeights = "model.safetensors";
inline constexpr std::string_view kHubPreparation = "preprocessor_config.json";  // Optional.

// True for "owner/model".
bool IsHubName(std::string_view name);

// The folder that holds a pretrained model's config.json and model.safetensors. `model` is such a
// folder, or a name on Hugging Face. A name is looked up in Hugging Face's usual cache, and fetched
// by its own client only if it is not there, so the weights never change under a run.
// Throws an InputError that says how to supply the model.
std::filesystem::path FindHubModel(const std::string& model);

}  // namespace skidpad::nn
