#include "skidpad/base/gzip.h"

#include <zlib.h>

#include <vector>

#include "skidpad/base/error.h"
#include "skidpad/base/files.h"

namespace skidpad {
namespace {

class GzipStream final : private std::streambuf, public std::istream {
 public:
  GzipStream(std::filesystem::path path, std::unique_ptr<std::istream> packed)
      : std::istream(this), path_(std::move(path)), packed_(std::move(packed)) {
    constexpr int kWithGzipHeader = 16;
    if (inflateInit2(&state_, MAX_WBITS + kWithGzipHeader) != Z_OK) throw std::bad_alloc();
    exceptions(badbit);
  }
  GzipStream(const GzipStream&) = delete;
  GzipStream& operator=(const GzipStream&) = delete;
  ~GzipStream() override { inflateEnd(&state_); }

 private:
  static constexpr std::size_t kBlockBytes = 1U << 18U;

  int underflow() override {
    state_.next_out = reinterpret_cast<Bytef*>(text_.data());
    state_.avail_out = kBlockBytes;
    while (state_.avail_out == kBlockBytes) {
      if (state_.avail_in == 0) {
        state_.next_in = reinterpret_cast<Bytef*>(block_.data());
        state_.avail_in = static_cast<uInt>(packed_->read(block_.data(), kBlockBytes).gcount());
      }
      if (state_.avail_in == 0 && between_members_) return EOF;
      const int status = inflate(&state_, Z_NO_FLUSH);
      if (status != Z_OK && status != Z_STREAM_END) {
        throw InputError("{}: the gzip file is {}", path_.string(),
                         status == Z_BUF_ERROR ? "cut short" : "damaged");
      }
      between_members_ = status == Z_STREAM_END;
      if (between_members_) inflateReset(&state_);
    }
    setg(text_.data(), text_.data(), text_.data() + (kBlockBytes - state_.avail_out));
    return static_cast<unsigned char>(text_[0]);
  }

  std::filesystem::path path_;
  std::unique_ptr<std::istream> packed_;
  std::vector<char> block_ = std::vector<char>(kBlockBytes);
  std::vector<char> text_ = std::vector<char>(kBlockBytes);
  z_stream state_{};
  bool between_members_ = false;
};

}  // namespace

std::unique_ptr<std::istream> OpenTextOrGzip(const std::filesystem::path& path) {
  constexpr int kGzipMark = 0x1f;
  std::unique_ptr<std::istream> file = OpenText(path);
  if (file->peek() != kGzipMark) return file;
  auto unpacked = std::make_unique<GzipStream>(path, std::move(file));
  for (const int byte_order_mark : {0xef, 0xbb, 0xbf}) {
    if (unpacked->peek() == byte_order_mark) unpacked->get();
  }
  return unpacked;
}

}  // namespace skidpad
