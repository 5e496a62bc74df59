#include "client/http2_socket.h"

#include <netinet/in.h>
#include <sys/socket.h>

#include <array>
#include <stop_token>
#include <string>

#include "absl/time/clock.h"
#include "client/testing/fake_server.h"
#include "gtest/gtest.h"
#include "proto/transport/address.h"
#include "proto/transport/refusals.h"

namespace canon {
namespace {

constexpr char kMethod[] = "/canon.v1.CanonService/Canonicalize";

Descriptor ConnectTo(const FakeServer& server) {
  Descriptor connection(socket(AF_INET, SOCK_STREAM, 0));
  const sockaddr_in peer = {
      .sin_family = AF_INET,
      .sin_port = htons(Address::Parse(server.address())->port),
      .sin_addr = {htonl(INADDR_LOOPBACK)},
      .sin_zero = {}};
  EXPECT_EQ(connect(connection.get(), reinterpret_cast<const sockaddr*>(&peer),
                    sizeof(peer)),
            0);
  return connection;
}

class Http2SocketTest : public testing::Test {
 protected:
  FakeServer server;
  Http2Socket connection{ConnectTo(server), absl::Minutes(1)};
  v1::CanonicalizeRequest request;
  v1::CanonicalizeResponse response;
};

TEST_F(Http2SocketTest, CarriesMessagesOfAnySizeOneAfterAnother) {
  for (const size_t size : {0, 1, 16'384, 65'536, 9'000'001, 7}) {
    request.mutable_input()->resize(size, static_cast<char>(size));
    ASSERT_TRUE(connection.IsUsable());
    ASSERT_EQ(connection.Make({kMethod, request, response}).status,
              absl::OkStatus());
    EXPECT_TRUE(response.output() == request.input()) << size;
  }
}

TEST_F(Http2SocketTest, GivesTheServersStatusAndPushback) {
  server.on_call = [](grpc::ServerContext& context, int) {
    context.AddTrailingMetadata(kPushbackKey, "25");
    return grpc::Status(grpc::RESOURCE_EXHAUSTED, "100% füll\nü");
  };
  const CallResult result = connection.Make({kMethod, request, response});
  EXPECT_EQ(result.status, absl::ResourceExhaustedError("100% füll\nü"));
  EXPECT_EQ(result.pushback, absl::Milliseconds(25));
  EXPECT_TRUE(absl::IsUnimplemented(
      connection.Make({"/a/b", request, response}).status));
}

TEST_F(Http2SocketTest, SendsItsDeadline) {
  absl::Time seen;
  server.on_call = [&](grpc::ServerContext& context, int) {
    seen = absl::FromChrono(context.deadline());
    return grpc::Status::OK;
  };
  // The second is too long to be sent in milliseconds.
  for (const absl::Duration timeout : {absl::Hours(1), absl::Hours(100)}) {
    const absl::Time deadline = absl::Now() + timeout;
    ASSERT_EQ(connection.Make({kMethod, request, response, deadline}).status,
              absl::OkStatus());
    EXPECT_LT(absl::AbsDuration(seen - deadline), absl::Minutes(1));
  }
}

TEST_F(Http2SocketTest, AStopRequestCancelsTheCallOnBothSides) {
  std::stop_source stop;
  server.on_call = [&](grpc::ServerContext& context, int) {
    stop.request_stop();
    while (!context.IsCancelled()) absl::SleepFor(absl::Milliseconds(1));
    return grpc::Status::OK;
  };
  EXPECT_TRUE(
      absl::IsCancelled(connection
                            .Make({kMethod, request, response,
                                   absl::InfiniteFuture(), stop.get_token()})
                            .status));
  EXPECT_FALSE(connection.IsUsable());
  server.Kill();  // This waits for the handler.
}

TEST_F(Http2SocketTest, NoticesAServerThatIsGone) {
  ASSERT_EQ(connection.Make({kMethod, request, response}).status,
            absl::OkStatus());
  server.Kill();
  EXPECT_TRUE(absl::IsUnavailable(
      connection.Make({kMethod, request, response}).status));
}

TEST_F(Http2SocketTest, GivesUpOnAPeerThatSaysNothing) {
  const auto call = [&](absl::Duration keepalive, absl::Duration timeout) {
    std::array<int, 2> ends = {};
    EXPECT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
    const Descriptor silent(ends[1]);
    return Http2Socket(Descriptor(ends[0]), keepalive)
        .Make({kMethod, request, response, absl::Now() + timeout})
        .status;
  };
  EXPECT_TRUE(absl::IsUnavailable(
      call(absl::Milliseconds(1), absl::InfiniteDuration())));
  EXPECT_TRUE(
      absl::IsDeadlineExceeded(call(absl::Hours(1), absl::Milliseconds(1))));
}

}  // namespace
}  // namespace canon
