// What a run says of a capture that lost a host or was killed, and how such a run is ended.

#include "ingest/indexing/capture_warnings.h"

#include <optional>

#include "ingest/capture/abandoned_runs.h"
#include "query/catalog/open_run.h"
#include "tests/ingest/capture/capture_fixture.h"

namespace tracezoom {
namespace {

class CaptureWarningsTest : public CaptureFixture {
 protected:
  CaptureWarningsTest() { request_.set_num_tracing_attempts(1); }

  static RunSource RunIn(const std::string& folder) { return Must(RunFinder().Find(folder)).at(0); }

  // As "KIND: MESSAGE".
  static std::string WarningsOf(const std::string& folder) {
    std::string text;
    const RunSource run = RunIn(folder);
    for (const auto& entry : run.diagnostics.entries()) text += entry.kind + ": " + entry.message;
    return text;
  }

  std::unique_ptr<CaptureJob> StartFollowing(const std::string& address) {
    request_.set_follow(true);
    auto capture = Start(address);
    Eventually([&] {
      const api::Capture state = capture->state();
      return state.hosts_size() > 0 && state.hosts(0).files() > 0;
    });
    request_.set_follow(false);
    return capture;
  }

  // Leaves the run and the job as a follower on `machine` does that is killed. Gives the folder.
  std::string Abandon(const FakeProfiler& job, const std::string& machine = MachineName()) {
    auto capture = StartFollowing(job.address());
    std::string folder = capture->state().folder();
    stored::LiveRun run = Must(ReadLiveRunFile(folder));
    capture.reset();
    run.set_locked_on(machine);
    EXPECT_OK(WriteFile(JoinPath(folder, kLiveRunName), run.SerializeAsString()));
    const CapturePlan plan{.timeout = Millis(60'000)};
    ProfilerClient client(Must(ParseAddress(job.address())), plan, {});
    EXPECT_OK(client.Connect());
    EXPECT_OK(client.StartContinuous({}));
    return folder;
  }
};

TEST_F(CaptureWarningsTest, NamesAHostThatGaveNoProfile) {
  const FakeProfiler job;
  const ClosedPort absent;
  const std::string folder = CaptureFrom(job.address() + "," + absent.address()).folder();
  EXPECT_THAT(WarningsOf(folder),
              testing::StartsWith("capture_lost_hosts: The capture lost 1 of its 2 hosts. " +
                                  absent.address() + ": it is unreachable"));
  const Fingerprint with_warning = RunIn(folder).Signature();
  EXPECT_OK(WriteFile(JoinPath(folder, kCaptureLossesName), "damaged"));
  EXPECT_THAT(WarningsOf(folder), testing::HasSubstr("cannot be read"));
  EXPECT_NE(RunIn(folder).Signature().low, with_warning.low);
}

TEST_F(CaptureWarningsTest, LeavesNothingIfEveryHostIsLost) {
  const ClosedPort one, other;
  CaptureFrom(one.address() + "," + other.address());
  EXPECT_THAT(Sessions(), testing::IsEmpty());
}

TEST_F(CaptureWarningsTest, SaysThatALiveRunLostItsJob) {
  std::optional<FakeProfiler> job(std::in_place);
  const auto capture = StartFollowing(job->address());
  EXPECT_EQ(WarningsOf(capture->state().folder()), "");
  job.reset();
  EXPECT_THAT(WarningsOf(capture->Wait().folder()), testing::HasSubstr("lost its job"));
}

TEST_F(CaptureWarningsTest, TheNextCaptureFreesOnlyItsOwnHostsOfADeadFollower) {
  const FakeProfiler job({.has_continuous = true}), other({.has_continuous = true});
  const std::string folder = Abandon(job);
  Abandon(other);
  EXPECT_FALSE(RunIn(folder).is_recording);
  EXPECT_THAT(WarningsOf(folder), testing::StartsWith("capture_abandoned"));

  EXPECT_EQ(CaptureFrom(job.address()).state(), api::Capture::SUCCEEDED);
  EXPECT_FALSE(job.is_recording_continuously());
  EXPECT_TRUE(other.is_recording_continuously());
  EXPECT_THAT(WarningsOf(folder), testing::StartsWith("capture_interrupted"));
}

TEST_F(CaptureWarningsTest, AFollowerOnAnotherMachineIsTakenForDeadOnlyOnRequest) {
  const FakeProfiler job({.has_continuous = true});
  const std::string folder = Abandon(job, "elsewhere");
  EXPECT_TRUE(RunIn(folder).is_recording);
  CaptureFrom(job.address());
  EXPECT_TRUE(job.is_recording_continuously());

  EXPECT_OK(EndAbandonedRun(folder));
  EXPECT_FALSE(job.is_recording_continuously());
  EXPECT_FALSE(RunIn(folder).is_recording);
}

TEST_F(CaptureWarningsTest, ALivingFollowersRunIsNotEndedForIt) {
  const FakeProfiler job({.has_continuous = true});
  const auto capture = StartFollowing(job.address());
  EXPECT_THAT(EndAbandonedRun(capture->state().folder()), FailsWith("another process"));
  EXPECT_TRUE(job.is_recording_continuously());
  EXPECT_TRUE(RunIn(capture->state().folder()).is_recording);
}

}  // namespace
}  // namespace tracezoom
