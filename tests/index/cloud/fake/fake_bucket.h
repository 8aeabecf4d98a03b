#ifndef TRACEZOOM_TESTS_INDEX_CLOUD_FAKE_FAKE_BUCKET_H_
#define TRACEZOOM_TESTS_INDEX_CLOUD_FAKE_FAKE_BUCKET_H_

#include <atomic>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "absl/time/time.h"
#include "tests/index/cloud/fake/fake_server.h"

namespace tracezoom::cloud {

// One bucket, named "bucket", in memory. It speaks both Cloud Storage's protocol and S3's, and
// checks no signature. Touch its fields only while no request is under way.
class FakeBucket {
 public:
  using Request = FakeServer::Request;
  using Reply = FakeServer::Reply;
  struct Object {
    std::string bytes;
    int version = 0;
  };

  std::string url() const { return server_.url(); }
  void SetDelay(absl::Duration delay) { server_.SetDelay(delay); }
  void Store(const std::string& key, std::string bytes) {
    objects[key] = {std::move(bytes), ++serial_};
  }
  // What the service would answer.
  Reply Serve(Request& request);

  // Stands in for Serve(), to inject faults.
  FakeServer::Handler intercept;
  size_t page_size = 1000;
  // Cloud Storage refuses a write that comes sooner than this after the last one to its object.
  absl::Duration write_interval;
  std::atomic<uint64_t> hasty_writes = 0;
  std::map<std::string, Object> objects;
  std::map<std::string, std::map<int, std::string>> uploads;  // The parts, by the upload's id.
  std::atomic<uint64_t> requests = 0;
  std::atomic<uint64_t> bytes_sent = 0;
  std::set<int> connections;

 private:
  struct Page {
    std::set<std::string> names;  // A folder's ends in "/".
    std::string next;
  };

  Reply Handle(Request& request);
  Page List(const std::string& prefix, const std::string& after, const std::string& limit) const;
  static Reply Download(const Object& object, Request& request);
  Reply ServeGcs(Request& request, absl::string_view rest);
  Reply ListGcs(Request& request) const;
  Reply UploadGcs(Request& request);
  Reply ServeS3(Request& request, const std::string& key);
  Reply ListS3(Request& request) const;
  Reply UploadS3(Request& request, const std::string& key);
  std::string StartUpload();

  int serial_ = 0;
  std::map<std::string, absl::Time> written_at_;
  std::set<std::string> finished_uploads_;
  FakeServer server_{[this](Request& request) { return Handle(request); }};
};

}  // namespace tracezoom::cloud

#endif  // TRACEZOOM_TESTS_INDEX_CLOUD_FAKE_FAKE_BUCKET_H_
