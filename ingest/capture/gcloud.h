#ifndef TRACEZOOM_INGEST_CAPTURE_GCLOUD_H_
#define TRACEZOOM_INGEST_CAPTURE_GCLOUD_H_

#include <stop_token>
#include <string>
#include <vector>

#include "ingest/capture/address.h"

namespace tracezoom {

struct TpuName {
  std::string name;
  // gcloud's own settings stand in for those that are empty.
  std::string zone;
  std::string project;
};

// Whether what was given as a TPU is a name rather than an address.
bool IsTpuName(absl::string_view text);

// Refuses text that gcloud could take for anything but a name.
absl::Status CheckTpuName(const TpuName& tpu);

// Asks the `gcloud` on the PATH, with no shell between, for the profilers of all the TPU's workers.
absl::StatusOr<std::vector<Address>> ResolveTpu(const TpuName& tpu, const std::stop_token& stop);

}  // namespace tracezoom

#endif  // TRACEZOOM_INGEST_CAPTURE_GCLOUD_H_
