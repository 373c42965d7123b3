#pragma once

// Changes that keep a file's syntax, and so reach the code behind its parser.

#include <filesystem>
#include <string>

#include "skidpad/base/rng.h"

namespace skidpad::fuzz {

// Swaps one word, number, string or list for an awkward one, or for another of the text's own.
std::string WithAwkwardToken(std::string text, Rng& rng);

// The same inside a safetensors file's header.
std::string WithAwkwardHeader(std::string bytes, Rng& rng);

// Changes one operator, attribute, connection, shape or integer. Throws an InputError if the file
// is no model.
std::string WithAwkwardNode(const std::filesystem::path& model, Rng& rng);

}  // namespace skidpad::fuzz
