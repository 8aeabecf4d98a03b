#include "query/xprof/zstd_frame.h"

#include <zstd.h>

#include <memory>

#include "absl/strings/str_cat.h"

namespace tracezoom {
namespace {

// About 250,000 events, which is more than a viewport usually has.
constexpr size_t kMaxHeldContentBytes = size_t{4} << 20;

class FrameCompressor {
 public:
  FrameCompressor(uint64_t content_bytes, const Output& output) : output_(output) {
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setPledgedSrcSize(context_.get(), content_bytes);
  }

  absl::Status Add(absl::string_view bytes, ZSTD_EndDirective directive) {
    ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
    size_t pending = 0;
    do {
      ZSTD_outBuffer out{buffer_.data(), buffer_.size(), 0};
      pending = ZSTD_compressStream2(context_.get(), &out, &in, directive);
      if (ZSTD_isError(pending) != 0) {
        return absl::InternalError(absl::StrCat("zstd failed: ", ZSTD_getErrorName(pending)));
      }
      TZ_RETURN_IF_ERROR(output_({buffer_.data(), out.pos}));
    } while (in.pos < in.size || (directive == ZSTD_e_end && pending > 0));
    return absl::OkStatus();
  }

 private:
  const Output& output_;
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context_{ZSTD_createCCtx(), ZSTD_freeCCtx};
  std::string buffer_ = std::string(ZSTD_CStreamOutSize(), '\0');
};

}  // namespace

absl::Status WriteZstdFrame(absl::FunctionRef<absl::Status(const Output&)> write,
                            const Output& output) {
  std::string held;
  held.reserve(kMaxHeldContentBytes);
  uint64_t size = 0;
  TZ_RETURN_IF_ERROR(write([&](absl::string_view bytes) {
    size += bytes.size();
    if (size <= kMaxHeldContentBytes) held.append(bytes.data(), bytes.size());
    return absl::OkStatus();
  }));
  FrameCompressor frame(size, output);
  if (size == held.size()) return frame.Add(held, ZSTD_e_end);
  TZ_RETURN_IF_ERROR(
      write([&](absl::string_view bytes) { return frame.Add(bytes, ZSTD_e_continue); }));
  return frame.Add("", ZSTD_e_end);
}

}  // namespace tracezoom
