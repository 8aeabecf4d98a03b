#include <optional>

#include "tests/ingest/capture/capture_fixture.h"
#include "tests/ingest/xplane/xspace_builder.h"

namespace tracezoom {
namespace {

using tensorflow::ProfileRequest;
using tensorflow::ProfileResponse;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using Capture = api::Capture;

class CaptureTest : public CaptureFixture {};

std::string ServersOwnPath(const ProfileRequest& request) {
  return request.repository_root() + "/" + request.session_id() + "/" + request.host_name() +
         ".xplane.pb";
}

void AddTool(ProfileResponse& response, const std::string& name, const std::string& data) {
  tensorflow::ProfileToolData& tool = *response.add_tool_data();
  tool.set_name(name);
  tool.set_data(data);
}

TEST_F(CaptureTest, SavesAndIndexesTheXSpaceInTheAnswer) {
  const FakeProfiler job;
  request_.set_python_tracer_level(1);
  request_.set_device_tracer_level(0);
  const api::Capture result = CaptureFrom("grpc://" + job.address());

  ASSERT_EQ(result.state(), Capture::SUCCEEDED) << result.message();
  EXPECT_EQ(result.hosts(0).slices(), FakeProfiler::kSlices);
  EXPECT_THAT(Sessions(), ElementsAre(result.run()));
  EXPECT_THAT(NamesIn(result.folder()),
              ElementsAre(job.stem() + ".xplane.pb", job.stem() + ".xplane.pb.tzindex"));
  const ProfileRequest request = job.requests().at(0);
  EXPECT_EQ(request.max_events(), 0);
  EXPECT_EQ(request.opts().duration_ms(), 20);
  EXPECT_EQ(request.opts().version(), 1);
  EXPECT_EQ(request.opts().host_tracer_level(), 2);
  EXPECT_EQ(request.opts().device_tracer_level(), 0);
  EXPECT_EQ(request.opts().python_tracer_level(), 1);
  EXPECT_TRUE(request.opts().include_dataset_ops());
}

TEST_F(CaptureTest, TakesLargeAnswersFromMoreHostsThanItHoldsAtOnce) {
  std::vector<std::unique_ptr<FakeProfiler>> jobs;
  std::string addresses;
  for (int i = 0; i < 5; ++i) {
    jobs.push_back(
        std::make_unique<FakeProfiler>(FakeProfiler::Behaviour{.edit = [](auto&, auto& response) {
          response.set_xspace(MakeXSpace(1, 1, 2) + Bytes(99, std::string(5 << 20, 'x')));
        }}));
    addresses += jobs.back()->address() + ",";
  }
  const api::Capture result = CaptureFrom(addresses);
  ASSERT_EQ(result.state(), Capture::SUCCEEDED) << result.message();
  for (int i = 0; i < 5; ++i) {
    EXPECT_GT(result.hosts(i).bytes(), 5 << 20);
    EXPECT_EQ(jobs[i]->requests().at(0).session_id(), result.run());
  }
}

TEST_F(CaptureTest, SavesAnOldTpusToolDataInsideTheSession) {
  // A Trace message with one event: device 1, resource 1, "op", at 5 ps for 7 ps.
  const std::string trace = "\x22\x0c\x08\x01\x10\x01\x1a\x02op\x48\x05\x50\x07";
  const FakeProfiler job({.edit = [&](auto&, ProfileResponse& response) {
    response.Clear();
    AddTool(response, "trace", trace);
    AddTool(response, "op_profile.json", "{}");
    AddTool(response, "/../../../out", "x");
  }});
  const api::Capture result = CaptureFrom(job.address());
  ASSERT_EQ(result.state(), Capture::SUCCEEDED) << result.message();
  EXPECT_EQ(result.hosts(0).slices(), 1);
  EXPECT_THAT(NamesIn(result.folder()),
              IsSupersetOf({job.stem() + ".trace", job.stem() + ".op_profile.json",
                            job.stem() + "._.._.._.._out"}));
  EXPECT_THAT(NamesIn(logdir_.path()), ElementsAre("plugins"));
}

TEST_F(CaptureTest, ReadsTheFileThatTheServerWrote) {
  const FakeProfiler job({.edit = [](const ProfileRequest& request, ProfileResponse& response) {
    EXPECT_OK(WriteFile(ServersOwnPath(request), response.xspace()));
    response.Clear();
  }});
  const api::Capture result = CaptureFrom(job.address());
  EXPECT_EQ(result.state(), Capture::SUCCEEDED) << result.message();
  EXPECT_EQ(result.hosts(0).slices(), FakeProfiler::kSlices);
}

TEST_F(CaptureTest, SaysWhereOnItsOwnDiskTheServerWrote) {
  const FakeProfiler job({.edit = [](auto&, auto& response) { response.Clear(); }});
  const api::Capture result = CaptureFrom(job.address());
  EXPECT_EQ(result.state(), Capture::SAVED_ELSEWHERE);
  EXPECT_THAT(result.message(), HasSubstr(ServersOwnPath(job.requests().at(0))));
  EXPECT_THAT(Sessions(), IsEmpty());
}

TEST_F(CaptureTest, AProfileThatCannotBeReadIsNoSuccess) {
  const FakeProfiler job({.edit = [](auto&, auto& response) { response.set_xspace("garbage"); }});
  const api::Capture result = CaptureFrom(job.address());
  EXPECT_EQ(result.state(), Capture::FAILED);
  EXPECT_THAT(result.message(), HasSubstr(job.stem() + ".xplane.pb"));
  EXPECT_EQ(job.requests().size(), 1);
}

TEST_F(CaptureTest, AnEmptyProfileIsRetriedAndLeavesNothingWhetherOrNotTheServerSaysSo) {
  request_.set_num_tracing_attempts(2);
  for (const bool says_so : {true, false}) {
    const FakeProfiler job({.edit = [&](const ProfileRequest& request, ProfileResponse& response) {
      EXPECT_OK(WriteFile(ServersOwnPath(request), MakeXSpace(0, 1, 2)));
      response.Clear();
      response.set_empty_trace(says_so);
    }});
    EXPECT_EQ(CaptureFrom(job.address()).state(), Capture::EMPTY);
    EXPECT_EQ(job.requests().size(), 2);
    EXPECT_THAT(Sessions(), IsEmpty());
  }
}

TEST_F(CaptureTest, TellsRefusalsApartAndRetriesThoseThatMayPass) {
  const std::vector<std::pair<absl::Status, CaptureState>> refusals = {
      {absl::InternalError("Another profiling session active."), Capture::BUSY},
      {absl::UnavailableError("Another profiler session is active."), Capture::BUSY},
      {absl::AlreadyExistsError(""), Capture::BUSY},
      {absl::UnknownError("Stream removed"), Capture::UNREACHABLE},
      {absl::UnimplementedError(""), Capture::UNSUPPORTED},
      {absl::InternalError("the tracer broke"), Capture::FAILED}};
  for (const auto& [refusal, state] : refusals) {
    const FakeProfiler job({.refusals = {refusal, refusal}});
    request_.set_num_tracing_attempts(1);
    EXPECT_EQ(CaptureFrom(job.address()).state(), state) << refusal;
    request_.set_num_tracing_attempts(2);
    const bool passes = state == Capture::BUSY || state == Capture::UNREACHABLE;
    EXPECT_EQ(CaptureFrom(job.address()).state(), passes ? Capture::SUCCEEDED : state) << refusal;
  }
}

TEST_F(CaptureTest, KeepsTheHostsThatAnswered) {
  const ClosedPort nobody;
  const FakeProfiler good;
  const FakeProfiler hung({.hangs = true});
  request_.set_num_tracing_attempts(1);
  request_.set_timeout_ms(1500);
  const api::Capture result =
      CaptureFrom(nobody.address() + "," + good.address() + "," + hung.address());
  EXPECT_EQ(result.state(), Capture::PARTIAL);
  EXPECT_THAT(result.message(), HasSubstr("1 of 3 hosts"));
  EXPECT_EQ(result.hosts(0).state(), Capture::UNREACHABLE);
  EXPECT_EQ(result.hosts(1).state(), Capture::SUCCEEDED);
  EXPECT_EQ(result.hosts(2).state(), Capture::TIMED_OUT);
}

TEST_F(CaptureTest, SaysThatAServerDiedWhileRecording) {
  const ClosedPort port;
  std::optional<FakeProfiler> job(FakeProfiler::Behaviour{.port = port.port()});
  request_.set_duration_ms(kUntilStopped);
  request_.set_num_tracing_attempts(2);
  const auto capture = Start(job->address());
  Eventually([&] { return !job->requests().empty(); });
  job.reset();
  const api::Capture result = capture->Wait();
  EXPECT_EQ(result.state(), Capture::UNREACHABLE);
  EXPECT_THAT(result.message(), HasSubstr("connection was lost"));
}

TEST_F(CaptureTest, WaitsForAServerToComeUp) {
  const ClosedPort port;
  request_.set_num_tracing_attempts(1);
  request_.set_wait_for_server(0);
  const auto capture = Start(port.address());
  SleepUntil(After(Millis(300)), {});
  EXPECT_EQ(capture->state().state(), Capture::CONNECTING);
  const FakeProfiler job({.port = port.port()});
  EXPECT_EQ(capture->Wait().state(), Capture::SUCCEEDED);
}

TEST_F(CaptureTest, FinishingEarlyKeepsWhatWasRecorded) {
  const FakeProfiler job;
  request_.set_duration_ms(kUntilStopped);
  const auto capture = Start(job.address());
  Eventually([&] { return capture->state().state() == Capture::RECORDING; });
  capture->Finish();
  EXPECT_EQ(capture->Wait().state(), Capture::SUCCEEDED);
}

TEST_F(CaptureTest, AServerWithoutTerminateRecordsToTheEnd) {
  const FakeProfiler job({.has_terminate = false});
  request_.set_duration_ms(500);
  const auto capture = Start(job.address());
  Eventually([&] { return !job.requests().empty(); });
  capture->Finish();
  EXPECT_EQ(capture->Wait().state(), Capture::SUCCEEDED);
}

TEST_F(CaptureTest, CanBeStoppedDuringItsDelayAndAbandonedWhileAServerHangs) {
  const FakeProfiler job({.hangs = true});
  request_.set_delay_ms(kUntilStopped);
  const auto delayed = Start(job.address());
  delayed->Finish();
  EXPECT_EQ(delayed->Wait().state(), Capture::CANCELLED);
  EXPECT_THAT(job.requests(), IsEmpty());

  request_.set_delay_ms(0);
  const auto hung = Start(job.address());
  Eventually([&] { return !job.requests().empty(); });
  hung->Abandon();
  EXPECT_EQ(hung->Wait().state(), Capture::CANCELLED);
  EXPECT_THAT(Sessions(), IsEmpty());
}

TEST_F(CaptureTest, ChecksTheLogdirBeforeItAsks) {
  const FakeProfiler job;
  request_.set_service_addr(job.address());
  EXPECT_THAT(CaptureJob::Start(request_, {.logdir = logdir_.Write("a file", "")}),
              FailsWith("the logdir cannot be written"));
  EXPECT_THAT(CaptureJob::Start(request_, {.logdir = logdir_.path(), .session_id = "../x"}),
              FailsWith("cannot be a session id"));
  logdir_.Write("plugins/profile/old/h.xplane.pb", "precious");
  EXPECT_THAT(CaptureJob::Start(request_, {.logdir = logdir_.path(), .session_id = "old"}),
              FailsWith("holds files already"));
  EXPECT_THAT(job.requests(), IsEmpty());
}

TEST_F(CaptureTest, CapturesBegunTogetherGetSessionsOfTheirOwn) {
  const FakeProfiler job;
  const auto first = Start(job.address());
  const auto second = Start(job.address());
  EXPECT_NE(first->Wait().run(), second->Wait().run());
}

TEST_F(CaptureTest, AMasterCapturesItsWorkers) {
  const ClosedPort first, second;
  for (const int savers : {2, 1, 0}) {
    const FakeProfiler master({.new_session = [&](const auto& request, auto&) {
      EXPECT_THAT(request.hosts(), ElementsAre(first.address(), second.address()));
      for (int i = 0; i < savers; ++i) {
        ProfileRequest worker = request.request();
        worker.set_host_name("worker" + std::to_string(i));
        EXPECT_OK(WriteFile(ServersOwnPath(worker), MakeXSpace(4, 1, 2)));
      }
    }});
    request_.set_workers_list(first.address() + "," + second.address());
    const api::Capture result = CaptureFrom(master.address());
    EXPECT_EQ(result.hosts(0).slices(), 4 * savers);
    const std::array states = {Capture::SAVED_ELSEWHERE, Capture::PARTIAL, Capture::SUCCEEDED};
    EXPECT_EQ(result.state(), states[savers]) << result.message();
  }
}

TEST_F(CaptureTest, WorkersWithNoMasterAreEachAsked) {
  const FakeProfiler first, second;
  request_.set_workers_list(first.address() + "," + second.address());
  const api::Capture result = CaptureFrom("");
  EXPECT_EQ(result.state(), Capture::SUCCEEDED) << result.message();
  EXPECT_EQ(result.hosts_size(), 2);
}

TEST_F(CaptureTest, MonitorsATpuButNotACurrentServer) {
  const FakeProfiler tpu({.has_monitor = true}), current;
  request_.set_service_addr(tpu.address() + "," + current.address());
  const CapturePlan plan = Must(CapturePlan::From(request_));
  EXPECT_EQ(Must(ProfilerClient(plan.hosts[0], plan, {}).Monitor(2, true)), "level 2 for 20 dated");
  EXPECT_THAT(ProfilerClient(plan.hosts[1], plan, {}).Monitor(1, true),
              FailsWith("does not offer Monitor"));
}

TEST_F(CaptureTest, UsesNoProxyForLoopback) {
  const ClosedPort proxy;
  const FakeProfiler job;
  setenv("grpc_proxy", ("http://" + proxy.address()).c_str(), /*overwrite=*/1);
  EXPECT_EQ(CaptureFrom(job.address()).state(), Capture::SUCCEEDED);
  unsetenv("grpc_proxy");
}

}  // namespace
}  // namespace tracezoom
