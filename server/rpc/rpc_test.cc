// Tests the services over real sockets, with the engine and a store in this
// process.

#include <map>
#include <memory>
#include <string>

#include "absl/strings/str_cat.h"
#include "canon/v1/service.grpc.pb.h"
#include "canon/v1/trace_service.grpc.pb.h"
#include "core/testing/request.h"
#include "gmock/gmock.h"
#include "grpcpp/grpcpp.h"
#include "gtest/gtest.h"
#include "server/rpc/call.h"
#include "server/rpc/canon_service.h"
#include "server/rpc/trace_service.h"
#include "server/store/sqlite_store.h"

namespace canon {
namespace {

using ::grpc::StatusCode;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;

constexpr char kAddZero[] = R"(func.func @f(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %sum = arith.addi %x, %zero : i32
  return %sum : i32
})";

class RpcTest : public testing::Test {
 protected:
  RpcTest() {
    code.NoteLoaded("digest");
    grpc::ServerBuilder builder;
    builder.RegisterService(canon_service.get());
    builder.RegisterService(trace_service.get());
    int port = 0;
    builder.AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(),
                             &port);
    server = builder.BuildAndStart();
    const auto channel = grpc::CreateChannel(
        absl::StrCat("127.0.0.1:", port), grpc::InsecureChannelCredentials());
    canon = v1::CanonService::NewStub(channel);
    trace = v1::TraceService::NewStub(channel);
  }

  grpc::Status Canonicalize(const v1::CanonicalizeRequest& request,
                            const std::string& token = "") {
    grpc::ClientContext context;
    if (!token.empty()) context.AddMetadata("authorization", "Bearer " + token);
    return canon->Canonicalize(&context, request, &response);
  }

  StatusCode Stop() const {
    grpc::ClientContext context;
    v1::StopResponse stopped;
    return canon->Stop(&context, {}, &stopped).error_code();
  }

  // Sends the items on one stream, and notes the code of each by its id.
  grpc::Status Batch(
      const std::map<std::string, v1::CanonicalizeRequest>& items) {
    grpc::ClientContext context;
    const auto stream = canon->CanonicalizeBatch(&context);
    for (const auto& [id, request] : items) {
      v1::CanonicalizeBatchRequest item;
      item.set_id(id);
      *item.mutable_request() = request;
      stream->Write(item);
    }
    stream->WritesDone();
    for (v1::CanonicalizeBatchResponse result; stream->Read(&result);) {
      codes[result.id()] = result.error().code();
    }
    return stream->Finish();
  }

  absl::Status RunCall(
      absl::FunctionRef<absl::Status(Call&)> handler,
      absl::Duration timeout = absl::InfiniteDuration()) const {
    return Call::Run(backend, grpc::ServerContext(),
                     {"Test", timeout, [] { return false; }}, handler);
  }

  ServerOptions options;
  CompilerInstance compiler{{}};
  Queue queue{{.working = 1}};
  const std::unique_ptr<Store> store = OpenMemoryStore(1 << 20);
  RunIndexes indexes{*store};
  Cache cache{*store, queue, 1 << 20};
  LoadedCode code{/*plugins=*/{}, /*settings=*/""};
  Lifetime lifetime;
  Metrics metrics{queue, cache};
  const Backend backend = {options, compiler, nullptr, queue,    *store,
                           indexes, cache,    code,    lifetime, metrics};
  const std::unique_ptr<grpc::Service> canon_service =
      MakeCanonService(backend, "build");
  const std::unique_ptr<grpc::Service> trace_service =
      MakeTraceService(backend);
  std::unique_ptr<grpc::Server> server;
  std::unique_ptr<v1::CanonService::Stub> canon;
  std::unique_ptr<v1::TraceService::Stub> trace;
  v1::CanonicalizeResponse response;
  std::map<std::string, int> codes;
};

TEST_F(RpcTest, ACachedAnswerIsARunOfItsOwn) {
  for (const std::string name : {"first", "second"}) {
    ASSERT_TRUE(
        Canonicalize(Request(kAddZero, "input_name: '" + name + "'")).ok());
    EXPECT_EQ(response.summary().cached(), name == "second");

    grpc::ClientContext context;
    v1::GetRunRequest request;
    request.set_run_id(response.run_id());
    v1::GetRunResponse stored;
    ASSERT_TRUE(trace->GetRun(&context, request, &stored).ok());
    EXPECT_EQ(stored.run().input_name(), name);
  }
}

TEST_F(RpcTest, NothingComesFromTheCacheOnceTheCodeHasChanged) {
  ASSERT_TRUE(Canonicalize(Request(kAddZero)).ok());
  code.NoteLoaded("another digest");
  code.NoteLoaded("digest");
  ASSERT_TRUE(Canonicalize(Request(kAddZero)).ok());
  EXPECT_FALSE(response.summary().cached());
}

TEST_F(RpcTest, BadIrIsAResponseAndABadRequestIsAnError) {
  ASSERT_TRUE(Canonicalize(Request("oops")).ok());
  EXPECT_EQ(response.outcome(), v1::OUTCOME_PARSE_FAILED);
  EXPECT_EQ(Canonicalize(Request("", "pass_pipeline: 'nope'")).error_code(),
            StatusCode::INVALID_ARGUMENT);
  options.max_input_bytes = 10;
  EXPECT_EQ(Canonicalize(Request(kAddZero)).error_code(),
            StatusCode::RESOURCE_EXHAUSTED);
}

TEST_F(RpcTest, AFullQueueRefusesAndSaysWhenToRetry) {
  const Queue::Turn turn = queue.Enter(/*bytes=*/0, absl::OkStatus).value();
  grpc::ClientContext context;
  EXPECT_EQ(
      canon->Canonicalize(&context, Request(kAddZero), &response).error_code(),
      StatusCode::RESOURCE_EXHAUSTED);
  EXPECT_EQ(context.GetServerTrailingMetadata().count(kPushbackKey), 1);
}

TEST_F(RpcTest, ACallNeedsOneOfTheTokens) {
  options.credentials.tokens = {"old", "new"};
  EXPECT_TRUE(Canonicalize({}, "new").ok());
  for (const char* token : {"", "ne", "newer"}) {
    EXPECT_EQ(Canonicalize({}, token).error_code(),
              StatusCode::UNAUTHENTICATED);
  }
  EXPECT_EQ(Batch({{"item", {}}}).error_code(), StatusCode::UNAUTHENTICATED);
}

TEST_F(RpcTest, LoopbackMayStopTheServerOnlyIfThatIsAllowed) {
  EXPECT_EQ(Stop(), StatusCode::PERMISSION_DENIED);
  options.allow_loopback_stop = true;
  ASSERT_EQ(Stop(), StatusCode::OK);
  EXPECT_THAT(lifetime.Wait(absl::InfiniteDuration(), absl::Hours(1), [] {}),
              HasSubstr("client"));
}

TEST_F(RpcTest, AnItemOfABatchFailsAlone) {
  EXPECT_TRUE(Batch({{"bad", Request("", "pass_pipeline: 'nope'")},
                     {"good", Request(kAddZero)}})
                  .ok());
  EXPECT_THAT(codes, ElementsAre(Pair("bad", StatusCode::INVALID_ARGUMENT),
                                 Pair("good", StatusCode::OK)));
}

TEST_F(RpcTest, ADrainingServerLeavesItemsUnansweredForAnother) {
  lifetime.Drain(absl::ZeroDuration());
  EXPECT_EQ(Canonicalize({}).error_code(), StatusCode::UNAVAILABLE);
  EXPECT_EQ(Batch({{"item", {}}}).error_code(), StatusCode::UNAVAILABLE);
  EXPECT_TRUE(codes.empty());
}

TEST_F(RpcTest, AnItemsTimeoutStartsWithItsWork) {
  const auto handler = [](Call& call) {
    EXPECT_TRUE(call.interruption()().ok());
    call.StartWork();
    return call.interruption()();
  };
  EXPECT_TRUE(absl::IsDeadlineExceeded(RunCall(handler, absl::Seconds(-1))));
}

TEST_F(RpcTest, AnErrorsMessageIsAlwaysUtf8) {
  EXPECT_EQ(RunCall([](Call&) { return absl::NotFoundError("caf\xE9"); }),
            absl::NotFoundError("caf\uFFFD"));
}

}  // namespace
}  // namespace canon
