#ifndef TRACEZOOM_TESTS_INGEST_JSON_READING_H_
#define TRACEZOOM_TESTS_INGEST_JSON_READING_H_

#include <string>
#include <vector>

#include "tests/support/recording_sink.h"

namespace tracezoom {

struct ReadingOptions {
  size_t chunk_bytes = 0;
  int threads = 1;
};

// All that ReadTrace() made of an input.
struct Reading : RecordingSink {
  absl::Status status;
  SourceFacts facts;

  std::vector<std::string> Names() const;
  // The batches' and the source's, each as "KIND*COUNT@OFFSET".
  std::vector<std::string> Findings() const;
};

Reading ReadPath(const std::string& path, ReadingOptions options = {});
// From a file named "t.json".
Reading ReadBytes(absl::string_view bytes, ReadingOptions options = {});

// A slice on thread 1 of process 1. `more` is further members, each after a comma.
std::string Slice(absl::string_view name, absl::string_view more = "");
// As Findings() spells it.
std::string Found(absl::string_view kind, size_t offset, int count = 1);

void ExpectSame(const Reading& a, const Reading& b);

}  // namespace tracezoom

#endif  // TRACEZOOM_TESTS_INGEST_JSON_READING_H_
