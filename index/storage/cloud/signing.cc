#include "index/storage/cloud/signing.h"

#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/pem.h>
#include <openssl/sha.h>

#include <memory>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace tracezoom::cloud {
namespace {

const unsigned char* Bytes(absl::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}
unsigned char* Room(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

std::string Sha256Hex(absl::string_view text) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(Bytes(text), text.size(), Room(digest));
  return absl::BytesToHexString(digest);
}

std::string Hmac(absl::string_view key, absl::string_view text) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), Bytes(text), text.size(),
       Room(digest), nullptr);
  return digest;
}

}  // namespace

void SignForS3(const Credentials& credentials, absl::string_view region, absl::Time now,
               HttpRequest& request) {
  const UrlParts url(request.url);
  const std::string time = absl::FormatTime("%Y%m%dT%H%M%SZ", now, absl::UTCTimeZone());
  const std::string body_hash = Sha256Hex(request.body);
  request.headers["host"] = std::string(url.authority);
  request.headers["x-amz-date"] = time;
  request.headers["x-amz-content-sha256"] = body_hash;
  if (!credentials.token.empty()) request.headers["x-amz-security-token"] = credentials.token;

  std::string lines;
  std::string names;
  for (const auto& [name, value] : request.headers) {
    absl::StrAppend(&lines, name, ":", value, "\n");
    absl::StrAppend(&names, names.empty() ? "" : ";", name);
  }
  const std::string canonical = absl::StrCat(request.method, "\n", url.path, "\n", url.query, "\n",
                                             lines, "\n", names, "\n", body_hash);
  const std::string scope = absl::StrCat(time.substr(0, 8), "/", region, "/s3/aws4_request");
  std::string key = absl::StrCat("AWS4", credentials.secret);
  for (const absl::string_view part : absl::StrSplit(scope, '/')) key = Hmac(key, part);
  const std::string signature =
      Hmac(key, absl::StrCat("AWS4-HMAC-SHA256\n", time, "\n", scope, "\n", Sha256Hex(canonical)));
  request.headers["authorization"] =
      absl::StrCat("AWS4-HMAC-SHA256 Credential=", credentials.key_id, "/", scope,
                   ", SignedHeaders=", names, ", Signature=", absl::BytesToHexString(signature));
}

absl::StatusOr<std::string> SignJwt(absl::string_view claims, absl::string_view private_key) {
  const std::string message =
      absl::StrCat(absl::WebSafeBase64Escape(R"({"alg":"RS256","typ":"JWT"})"), ".",
                   absl::WebSafeBase64Escape(claims));
  const std::unique_ptr<BIO, decltype(&BIO_free)> pem(
      BIO_new_mem_buf(private_key.data(), static_cast<int>(private_key.size())), BIO_free);
  char no_password[] = "";  // Without one, OpenSSL would ask on the terminal.
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(
      PEM_read_bio_PrivateKey(pem.get(), nullptr, nullptr, no_password), EVP_PKEY_free);
  if (key == nullptr) return absl::UnauthenticatedError("its private key cannot be read");

  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> signer(EVP_MD_CTX_new(),
                                                                       EVP_MD_CTX_free);
  std::string signature(EVP_PKEY_size(key.get()), '\0');
  size_t size = signature.size();
  if (EVP_DigestSignInit(signer.get(), nullptr, EVP_sha256(), nullptr, key.get()) != 1 ||
      EVP_DigestSign(signer.get(), Room(signature), &size, Bytes(message), message.size()) != 1) {
    return absl::UnauthenticatedError("its private key cannot sign");
  }
  return absl::StrCat(message, ".", absl::WebSafeBase64Escape(signature.substr(0, size)));
}

}  // namespace tracezoom::cloud
