#ifndef TRACEZOOM_TESTS_INGEST_CAPTURE_FAKE_PROFILER_H_
#define TRACEZOOM_TESTS_INGEST_CAPTURE_FAKE_PROFILER_H_

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "proto/profiler.pb.h"

namespace tracezoom {

// An XSpace of one thread with `slices` slices of a microsecond, as a current server writes it.
// With no `start_ns`, it does not say when it was recorded.
std::string MakeXSpace(int slices, int64_t start_ns, int64_t stop_ns, int thread = 7);

// A job's profiler on a port of loopback. Unless told otherwise, it is a current one that lacks
// continuous profiling.
class FakeProfiler {
 public:
  static constexpr int kSlices = 3;

  struct Behaviour {
    int port = 0;
    bool has_continuous = false;
    bool has_terminate = true;
    bool has_monitor = false;
    // Never answers a request for a profile.
    bool hangs = false;
    // The first calls to Profile fail with these.
    std::vector<absl::Status> refusals;
    // Given the usual answer, to change it.
    std::function<void(const tensorflow::ProfileRequest&, tensorflow::ProfileResponse&)> edit;
    // Makes it a master.
    std::function<void(const tensorflow::NewProfileSessionRequest&,
                       tensorflow::NewProfileSessionResponse&)>
        new_session;
  };

  FakeProfiler() : FakeProfiler(Behaviour()) {}
  explicit FakeProfiler(Behaviour behaviour);
  // Drops its connections, as a job that dies does.
  ~FakeProfiler();

  int port() const;
  std::string address() const;
  // The name that its files get.
  std::string stem() const;

  // Those that Profile has had.
  std::vector<tensorflow::ProfileRequest> requests() const;
  bool is_recording_continuously() const;

 private:
  class Service;
  std::unique_ptr<Service> service_;
};

// A port of loopback that refuses connections, and that nobody else can take meanwhile, except a
// FakeProfiler.
class ClosedPort {
 public:
  ClosedPort();
  ClosedPort(const ClosedPort&) = delete;
  ~ClosedPort();

  int port() const { return port_; }
  std::string address() const;

 private:
  int socket_;
  int port_ = 0;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_TESTS_INGEST_CAPTURE_FAKE_PROFILER_H_
