// Capturing into a fake of Cloud Storage on loopback.

#include <algorithm>
#include <cstdlib>
#include <deque>

#include "ingest/indexing/capture_warnings.h"
#include "proto/live_run.pb.h"
#include "tests/index/cloud/fake/fake_bucket.h"
#include "tests/ingest/capture/capture_fixture.h"

namespace tracezoom {
namespace {

cloud::FakeBucket& Bucket() {
  static cloud::FakeBucket* const bucket = [] {
    auto* const made = new cloud::FakeBucket;
    made->write_interval = absl::Seconds(1);
    setenv("STORAGE_EMULATOR_HOST", made->url().c_str(), 1);
    setenv("GCE_METADATA_HOST", made->url().c_str(), 1);
    return made;
  }();
  return *bucket;
}

TEST(CaptureIntoBucket, WritesNoObjectTwiceInASecondAndListsEveryPieceAndLoss) {
  const cloud::FakeBucket& bucket = Bucket();
  const std::deque<FakeProfiler> jobs(8);
  const std::deque<ClosedPort> absent(3);
  api::CaptureRequest request;
  for (const FakeProfiler& job : jobs) *request.mutable_service_addr() += job.address() + ",";
  for (const ClosedPort& port : absent) *request.mutable_service_addr() += port.address() + ",";
  request.set_follow(true);
  request.set_duration_ms(100);
  request.set_num_tracing_attempts(1);
  const auto capture = Must(CaptureJob::Start(request, {.logdir = "gs://bucket/logs"}));
  const std::string folder = capture->state().folder();
  Eventually([&] {
    const absl::StatusOr<stored::LiveRun> run = ReadLiveRunFile(folder);
    const auto has_grown = [](const stored::LiveHost& host) { return host.pieces_size() >= 3; };
    return bucket.hasty_writes > 0 ||
           (run.ok() && std::ranges::count_if(run->hosts(), has_grown) == std::ssize(jobs));
  });
  capture->Finish();
  const api::Capture result = capture->Wait();
  EXPECT_EQ(bucket.hasty_writes, 0);

  const stored::LiveRun run = Must(ReadLiveRunFile(folder));
  EXPECT_FALSE(run.is_recording());
  int64_t unlisted = 0;
  for (const api::Capture::Host& host : result.hosts()) unlisted += host.files();
  for (const stored::LiveHost& host : run.hosts()) unlisted -= host.pieces_size();
  EXPECT_EQ(unlisted, 0);
  stored::CaptureLosses losses;
  ASSERT_TRUE(losses.ParseFromString(Must(ReadFile(JoinPath(folder, kCaptureLossesName)))));
  EXPECT_EQ(losses.hosts_size(), absent.size());
}

}  // namespace
}  // namespace tracezoom
