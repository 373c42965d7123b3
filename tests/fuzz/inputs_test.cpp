#include "fuzz/readers.h"
#include "skidpad/base/files.h"
#include "support/support.h"

namespace skidpad::fuzz {
namespace {

TEST(FuzzInputs, AreRefusedWithAnInputErrorIfNamedSoAndOtherwiseRead) {
  for (const Reader& reader : Readers()) {
    EXPECT_FALSE(InputsOf(reader).empty()) << reader.file_name;
    for (const std::filesystem::path& input : InputsOf(reader)) {
      SCOPED_TRACE(input.string());
      const ScratchFolder folder;
      const std::string error = InputErrorOf(
          [&] { reader.read(Stage(reader, ReadFile(input, kMegabyte), folder.path())); });
      EXPECT_EQ(error != "(no error)", input.filename().string().starts_with("refused-")) << error;
    }
  }
}

}  // namespace
}  // namespace skidpad::fuzz
