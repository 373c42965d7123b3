// libFuzzer's entry points, for `./dev fuzz`. An input's first byte picks one of the target's
// readers, and the rest is the file. After a crash that file is still in `current`.

#include <cstdlib>

#include "fuzz/mutations.h"
#include "fuzz/readers.h"
#include "skidpad/base/error.h"
#include "skidpad/base/files.h"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

namespace skidpad::fuzz {
namespace {

// Those of the target after which the working folder is named.
const std::vector<Reader>& Chosen() {
  static const std::vector<Reader> chosen = [] {
    std::vector<Reader> readers;
    for (const Reader& reader : Readers()) {
      if (reader.target == std::filesystem::current_path().filename()) readers.push_back(reader);
    }
    return readers;
  }();
  return chosen;
}

const Reader& ReaderFor(std::uint8_t byte) { return Chosen()[byte % Chosen().size()]; }

std::string Mutated(const Reader& reader, const std::string& content, Rng& rng) {
  if (reader.target == "onnx") return WithAwkwardNode(Stage(reader, content, "current"), rng);
  if (reader.target == "safetensors") return WithAwkwardHeader(content, rng);
  return WithAwkwardToken(content, rng);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): libFuzzer's names
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  if (Chosen().empty()) {
    fmt::print(stderr, "there is no such fuzz target\n");
    std::exit(2);
  }
  for (std::size_t i = 0; i < Chosen().size(); ++i) {
    for (const std::filesystem::path& input : InputsOf(Chosen()[i])) {
      WriteFileAtomically("corpus" / input.filename(),
                          static_cast<char>(i) + ReadFile(input, kMegabyte));
    }
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return -1;
  const Reader& reader = ReaderFor(data[0]);
  try {
    reader.read(Stage(reader, {reinterpret_cast<const char*>(data) + 1, size - 1}, "current"));
  } catch (const InputError&) {
    return 0;  // The one way in which a reader may refuse.
  }
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t max_size, unsigned seed) {
  Rng rng(seed);
  if (size < 2 || rng.Index(3) == 0) return LLVMFuzzerMutate(data, size, max_size);
  try {
    const std::string content = Mutated(ReaderFor(data[0]), {data + 1, data + size}, rng);
    if (content.size() >= max_size) return size;
    std::ranges::copy(content, data + 1);
    return content.size() + 1;
  } catch (const InputError&) {
    return LLVMFuzzerMutate(data, size, max_size);
  }
}
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)

}  // namespace skidpad::fuzz
