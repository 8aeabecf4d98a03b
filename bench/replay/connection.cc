#include "bench/replay/connection.h"

#include <curl/curl.h>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "index/storage/cloud/http.h"
#include "ingest/input/decompress.h"

namespace tracezoom {
namespace {

constexpr size_t kMaxBodyBytes = size_t{1} << 30;
constexpr size_t kQuotedErrorBytes = 300;

size_t Receive(const char* data, size_t /*one*/, size_t size, std::string* body) {
  if (body->size() + size > kMaxBodyBytes) return 0;
  body->append(data, size);
  return size;
}

class OneBlock : public ByteSource {
 public:
  explicit OneBlock(absl::string_view bytes) : bytes_(bytes) {}
  absl::StatusOr<absl::string_view> NextBlock() override { return std::exchange(bytes_, {}); }

 private:
  absl::string_view bytes_;
};

}  // namespace

struct BenchConnection::Handle {
  ~Handle() {
    curl_easy_cleanup(curl);
    curl_slist_free_all(headers);
  }

  CURL* curl = curl_easy_init();
  curl_slist* headers = nullptr;
};

BenchConnection::BenchConnection(const std::string& url, const std::vector<std::string>& headers)
    : base_(absl::StripSuffix(url.substr(0, url.find('?')), "/")),
      base_query_(cloud::UrlParts(url).query),
      handle_(std::make_unique<Handle>()) {
  for (const std::string& header : headers) {
    handle_->headers = curl_slist_append(handle_->headers, header.c_str());
  }
  CURL* const curl = handle_->curl;
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, handle_->headers);
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_PROXY, "");
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, 512L << 10);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, 10L);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT, 1800L);  // XProf indexes within a request.
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, &Receive);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &body_);
}

BenchConnection::~BenchConnection() = default;

absl::StatusOr<uint64_t> BenchConnection::Get(absl::string_view path, absl::string_view query) {
  body_.clear();
  const std::string parameters = absl::StrCat(base_query_, query);
  const std::string url = absl::StrCat(base_, path, "?", absl::StripPrefix(parameters, "&"));
  curl_easy_setopt(handle_->curl, CURLOPT_URL, url.c_str());
  if (const CURLcode code = curl_easy_perform(handle_->curl); code != CURLE_OK) {
    return absl::UnavailableError(absl::StrCat(
        PublicUrl(url), ": ",
        code == CURLE_WRITE_ERROR ? "the answer is over 1 GiB" : curl_easy_strerror(code)));
  }
  long status = 0;  // NOLINT(google-runtime-int): what libcurl writes.
  curl_easy_getinfo(handle_->curl, CURLINFO_RESPONSE_CODE, &status);
  if (status == 200) return body_.size();
  const std::string quoted = Body().value_or("").substr(0, kQuotedErrorBytes);
  const std::string message =
      absl::StrCat(PublicUrl(url), " answered ", status, ": ", absl::StripAsciiWhitespace(quoted));
  if (status == 202) return absl::AbortedError(message);
  return status == 404 ? absl::NotFoundError(message) : absl::UnknownError(message);
}

absl::StatusOr<std::string> BenchConnection::Body() const {
  if (!IsCompressed(body_)) return body_;
  ByteStream compressed(std::make_unique<OneBlock>(body_));
  Diagnostics diagnostics;
  TZ_ASSIGN_OR_RETURN(std::unique_ptr<ByteSource> source, Decompress(compressed, diagnostics));
  std::string plain;
  for (;;) {
    TZ_ASSIGN_OR_RETURN(const absl::string_view block, source->NextBlock());
    if (block.empty()) break;
    if (Receive(block.data(), 1, block.size(), &plain) == 0) {
      return absl::ResourceExhaustedError("the answer is over 1 GiB once it is decompressed");
    }
  }
  if (diagnostics.entries().empty()) return plain;
  return absl::DataLossError("the answer's compression is damaged");
}

std::string QueryParameter(absl::string_view name, absl::string_view value) {
  return absl::StrCat("&", name, "=", cloud::UrlEncode(value));
}

std::string PublicUrl(absl::string_view url) {
  const cloud::UrlParts parts(url);
  return absl::StrCat(url.substr(0, parts.authority.data() - url.data()),
                      parts.authority.substr(parts.authority.rfind('@') + 1), parts.path);
}

}  // namespace tracezoom
