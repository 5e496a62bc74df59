#include "client/client.h"

#include <functional>
#include <map>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/synchronization/notification.h"
#include "absl/time/clock.h"
#include "client/back_off.h"
#include "client/testing/fake_server.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "proto/transport/refusals.h"
#include "support/files.h"

namespace canon {
namespace {

using ::absl::StatusCode;
using ::testing::HasSubstr;

MATCHER_P2(FailsWith, code, words, "") {
  *result_listener << arg.status();
  return arg.status().code() == code &&
         absl::StrContains(arg.status().message(), words);
}

Client Connect(const std::string& address, const Credentials& with = {}) {
  return Client::Connect(address, with).value();
}

v1::CanonicalizeRequest RequestOfSize(size_t bytes) {
  v1::CanonicalizeRequest request;
  request.mutable_input()->assign(bytes, ' ');
  return request;
}

grpc::Status Overloaded(grpc::ServerContext& context, const char* wait_ms) {
  context.AddTrailingMetadata(kPushbackKey, wait_ms);
  return {grpc::RESOURCE_EXHAUSTED, "the queue is full"};
}

grpc::Status Hang(grpc::ServerContext& context, int call) {
  while (!context.IsCancelled()) absl::SleepFor(absl::Milliseconds(1));
  return grpc::Status::CANCELLED;
}

grpc::Status Unavailable(grpc::ServerContext& context, int call) {
  return {grpc::UNAVAILABLE, "going away"};
}

TEST(BackOffTest, DoublesUpToItsLimitAndAddsAtMostHalf) {
  BackOff back_off(absl::Seconds(5));
  for (const int seconds : {1, 2, 4, 5, 5}) {
    const absl::Duration wait = back_off.Next(absl::Seconds(1));
    EXPECT_GE(wait, absl::Seconds(seconds));
    EXPECT_LE(wait, absl::Seconds(seconds) * 1.5);
  }
  back_off.Reset();
  EXPECT_LT(back_off.Next(absl::Seconds(1)), absl::Seconds(2));
  EXPECT_GE(back_off.Next(absl::Seconds(9)), absl::Seconds(9));
}

TEST(ClientTest, JoinsAllPages) {
  FakeServer server;
  const auto all = Connect(server.address())
                       .AllPages(&Client::ListPasses, v1::ListPassesRequest());
  ASSERT_EQ(all.value().passes_size(), 3);
  EXPECT_EQ(all->passes(2).name(), "xx");
  EXPECT_EQ(all->next_page_token(), "");
}

TEST(RetryTest, RepeatsACallThatIsUnavailableFiveTimesInAll) {
  FakeServer server;
  server.on_call = Unavailable;
  EXPECT_THAT(Connect(server.address()).Canonicalize({}),
              FailsWith(StatusCode::kUnavailable,
                        "no answer from the server at " + server.address()));
  EXPECT_EQ(server.calls, 5);
}

TEST(RetryTest, RepeatsARequestLargerThanGrpcKeepsByDefault) {
  FakeServer server;
  server.on_call = [](grpc::ServerContext& context, int call) {
    return call == 1 ? Unavailable(context, call) : grpc::Status::OK;
  };
  EXPECT_TRUE(
      Connect(server.address()).Canonicalize(RequestOfSize(1 << 20)).ok());
  EXPECT_EQ(server.calls, 2);
}

TEST(RetryTest, DoesNotRepeatOtherErrors) {
  for (const grpc::StatusCode code :
       {grpc::INVALID_ARGUMENT, grpc::RESOURCE_EXHAUSTED, grpc::INTERNAL}) {
    FakeServer server;
    server.on_call = [code](auto&, int) { return grpc::Status(code, "no"); };
    EXPECT_THAT(Connect(server.address()).Canonicalize({}),
                FailsWith(static_cast<StatusCode>(code), "no"));
    EXPECT_EQ(server.calls, 1);
  }
}

TEST(OverloadTest, RetriesUntilTheServerHasRoom) {
  FakeServer server;
  server.on_call = [](grpc::ServerContext& context, int call) {
    return call <= 6 ? Overloaded(context, "1") : grpc::Status::OK;
  };
  EXPECT_TRUE(Connect(server.address()).Canonicalize({}).ok());
  EXPECT_EQ(server.calls, 7);
}

TEST(OverloadTest, GivesUpAtOnceIfTheWaitWouldPassTheTimeout) {
  FakeServer server;
  server.on_call = [](grpc::ServerContext& context, int) {
    return Overloaded(context, "7200000");
  };
  for (const auto timeout : {absl::Hours(1), absl::InfiniteDuration()}) {
    EXPECT_THAT(Connect(server.address()).Canonicalize({}, timeout),
                FailsWith(StatusCode::kResourceExhausted, "the queue is full"));
  }
  EXPECT_EQ(server.calls, 2);
}

TEST(DeadlineTest, ReachesTheServerOnlyIfThereIsATimeout) {
  FakeServer server;
  server.on_call = [](grpc::ServerContext& context, int call) {
    EXPECT_EQ(
        context.deadline() == std::chrono::system_clock::time_point::max(),
        call == 1);
    return grpc::Status::OK;
  };
  const Client client = Connect(server.address());
  EXPECT_TRUE(client.Canonicalize({}).ok());
  EXPECT_TRUE(client.Canonicalize({}, absl::Hours(1)).ok());
}

TEST(DeadlineTest, EndsACallThatGetsNoAnswer) {
  absl::Notification call_ended;
  FakeServer server;
  server.on_call = [&](auto&, int) {
    call_ended.WaitForNotification();
    return grpc::Status::OK;
  };
  EXPECT_THAT(
      Connect(server.address()).Canonicalize({}, absl::Milliseconds(20)),
      FailsWith(StatusCode::kDeadlineExceeded, "within 20ms"));
  call_ended.Notify();
}

TEST(DeadlineTest, AStopRequestCancelsTheCopyAndNotTheOriginal) {
  std::stop_source stop;
  FakeServer server;
  server.on_call = [&](grpc::ServerContext& context, int call) {
    return stop.request_stop() ? Hang(context, call) : grpc::Status::OK;
  };
  const Client client = Connect(server.address());
  EXPECT_THAT(client.Until(stop.get_token()).Canonicalize({}),
              FailsWith(StatusCode::kCancelled, ""));
  EXPECT_TRUE(client.Canonicalize({}).ok());
}

TEST(ReplicasTest, CallsReachEveryReplica) {
  FakeServer first, second;
  const Client client = Connect(first.address() + ", " + second.address());
  // A replica joins the rotation only once its connection is ready.
  while (first.calls == 0 || second.calls == 0) {
    ASSERT_TRUE(client.Canonicalize({}).ok());
  }
}

TEST(ReplicasTest, CallsPassOverADeadAndADrainingReplica) {
  FakeServer dead, draining, healthy;
  dead.Kill();
  draining.Drain();
  const Client client = Connect(absl::StrCat(
      dead.address(), ",", draining.address(), ",", healthy.address()));
  for (int i = 0; i < 6; ++i) EXPECT_TRUE(client.Canonicalize({}).ok());
  EXPECT_EQ(healthy.calls, 6);
}

TEST(ReplicasTest, RefusesAMixedListAndStoppingSeveral) {
  FakeServer server;
  EXPECT_THAT(Client::Connect(server.address() + ",unix:socket"),
              FailsWith(StatusCode::kInvalidArgument, "one kind"));
  EXPECT_THAT(
      Connect(server.address() + "," + server.address()).Stop().message(),
      HasSubstr("one at a time"));
}

TEST(SizeTest, AsksForTheLimitOnlyBeforeALargeInput) {
  FakeServer server;
  const Client client = Connect(server.address());
  EXPECT_TRUE(client.Canonicalize(RequestOfSize(1 << 20)).ok());
  EXPECT_EQ(server.info_calls, 0);
  // The response is larger than gRPC accepts by default.
  EXPECT_EQ(client.Canonicalize(RequestOfSize(5 << 20)).value().output().size(),
            5 << 20);
  EXPECT_EQ(server.info_calls, 1);
}

TEST(SizeTest, DoesNotSendAnInputThatAttachmentsPushPastTheLimit) {
  FakeServer server;
  server.max_input_bytes = 2 << 20;
  v1::CanonicalizeRequest request = RequestOfSize(2 << 20);
  const Client client = Connect(server.address());
  EXPECT_TRUE(client.Canonicalize(request).ok());
  request.add_pdl_patterns()->set_contents("x");
  EXPECT_THAT(client.Canonicalize(request),
              FailsWith(StatusCode::kResourceExhausted, "--max-input-bytes"));
  EXPECT_EQ(server.calls, 1);
}

TEST(Utf8Test, NamesTheFieldThatIsNotUtf8AndSendsNothing) {
  using Request = v1::CanonicalizeRequest;
  const std::string bad = "caf\xE9";
  const std::map<std::string, std::function<void(Request&)>> fields = {
      {"input_name", [&](Request& r) { r.set_input_name(bad); }},
      {"labels.key", [&](Request& r) { (*r.mutable_labels())[bad] = "a"; }},
      {"labels.value", [&](Request& r) { (*r.mutable_labels())["a"] = bad; }},
      {"pdl_patterns.name",
       [&](Request& r) { r.add_pdl_patterns()->set_name(bad); }},
      {"config.enable_patterns",
       [&](Request& r) { r.mutable_config()->add_enable_patterns(bad); }},
  };
  FakeServer server;
  const Client client = Connect(server.address());
  for (const auto& [name, set] : fields) {
    Request request;
    set(request);
    EXPECT_THAT(client.Canonicalize(request),
                FailsWith(StatusCode::kInvalidArgument,
                          name + " is not UTF-8: 'caf\\xe9'"));
  }
  v1::ExportRunRequest streamed;
  streamed.set_run_id(bad);
  EXPECT_THAT(client.ExportRun(streamed),
              FailsWith(StatusCode::kInvalidArgument, "run_id"));
  EXPECT_EQ(server.calls, 0);

  Request good;
  good.set_input(bad);  // A bytes field may hold anything.
  good.set_input_name("café");
  EXPECT_EQ(client.Canonicalize(good).value().output(), bad);
}

TEST(CredentialsTest, SendsTheTokenAndSaysWhenOneIsMissing) {
  FakeServer server;
  server.on_call = [](grpc::ServerContext& context, int) {
    const auto found = context.client_metadata().find("authorization");
    return found != context.client_metadata().end() &&
                   found->second == "Bearer secret"
               ? grpc::Status::OK
               : grpc::Status(grpc::UNAUTHENTICATED, "who is it");
  };
  Credentials with_token;
  with_token.token = "secret\n";
  EXPECT_TRUE(Connect(server.address(), with_token).Canonicalize({}).ok());
  EXPECT_THAT(Connect(server.address()).Canonicalize({}),
              FailsWith(StatusCode::kUnauthenticated, "--token-file"));
}

// This test makes no call, so nothing is looked up or connected to.
TEST(CredentialsTest, RefusesUnsafeOrIncompleteCredentials) {
  Credentials credentials;
  credentials.token = "secret";
  EXPECT_THAT(Client::Connect("canon.test:1", credentials),
              FailsWith(StatusCode::kInvalidArgument, "unencrypted"));
  credentials.allow_insecure = true;
  EXPECT_TRUE(Client::Connect("canon.test:1", credentials).ok());
  credentials.certificate = "without a key";
  EXPECT_THAT(Client::Connect("canon.test:1", credentials),
              FailsWith(StatusCode::kInvalidArgument, "go together"));
}

TEST(CredentialsTest, MutualTlsChecksBothSides) {
  Credentials good;
  good.authority = good.certificate =
      ReadInput("client/testing/test.pem").value();
  good.key = ReadInput("client/testing/test.key").value();
  good.server_name = "canon.test";
  grpc::SslServerCredentialsOptions options(
      GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  options.pem_root_certs = good.authority;
  options.pem_key_cert_pairs = {{good.key, good.certificate}};
  FakeServer server(grpc::SslServerCredentials(options));

  std::vector<Credentials> bad(3, good);
  bad[0].server_name = "other.test";
  bad[1].certificate = bad[1].key = "";
  bad[2] = {};
  for (const Credentials& credentials : bad) {
    EXPECT_THAT(Connect(server.address(), credentials).Canonicalize({}),
                FailsWith(StatusCode::kUnavailable, "no answer"));
  }
  EXPECT_TRUE(Connect(server.address(), good).Canonicalize({}).ok());
  EXPECT_EQ(server.calls, 1);
}

}  // namespace
}  // namespace canon
