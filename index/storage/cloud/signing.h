// The two kinds of signature that the services ask for.

#ifndef TRACEZOOM_INDEX_STORAGE_CLOUD_SIGNING_H_
#define TRACEZOOM_INDEX_STORAGE_CLOUD_SIGNING_H_

#include <string>

#include "index/storage/cloud/credentials.h"
#include "index/storage/cloud/http.h"

namespace tracezoom::cloud {

// Adds the headers of AWS Signature Version 4, for S3. The request's path must be encoded by
// UrlEncode(), and its query by QueryString().
void SignForS3(const Credentials& credentials, absl::string_view region, absl::Time now,
               HttpRequest& request);

// A JSON Web Token that makes `claims`, signed by RS256 with a key in PEM form.
absl::StatusOr<std::string> SignJwt(absl::string_view claims, absl::string_view private_key);

}  // namespace tracezoom::cloud

#endif  // TRACEZOOM_INDEX_STORAGE_CLOUD_SIGNING_H_
