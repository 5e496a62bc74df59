#include "proto/transport/address.h"

#include <string>

#include "gtest/gtest.h"

namespace canon {
namespace {

TEST(AddressTest, RoundTrips) {
  for (const char* text : {"unix:/run/c.sock", "unix:c.sock", "localhost:0",
                           "127.0.0.1:65535", "[::1]:80"}) {
    EXPECT_EQ(Address::Parse(text)->ToString(), text);
  }
  EXPECT_EQ(Address::Parse("unix:///run/c.sock")->path, "/run/c.sock");
}

TEST(AddressTest, NeverGuessesAHostOrPort) {
  for (const char* text :
       {"", "50051", ":50051", "localhost", "localhost:http", "localhost:65536",
        "localhost:-1", "unix:", "/run/c.sock", "http://a:1", "a:1,b:2",
        "a:1;b:2", "a:1 b:2", "::1:80", "[::1]:1,[::1]:2", "me@a:1"}) {
    EXPECT_TRUE(absl::IsInvalidArgument(Address::Parse(text).status())) << text;
  }
}

TEST(AddressTest, RefusesAPathThatTheSystemWouldCut) {
  EXPECT_TRUE(Address::Parse("unix:" + std::string(107, 'a')).ok());
  EXPECT_FALSE(Address::Parse("unix:" + std::string(108, 'a')).ok());
}

TEST(AddressTest, OnlyLoopbackIsOnThisMachine) {
  for (const char* text :
       {"unix:x", "localhost:1", "127.0.0.1:1", "127.9.9.9:1", "[::1]:1"}) {
    EXPECT_TRUE(Address::Parse(text)->IsOnThisMachine()) << text;
  }
  for (const char* text : {"0.0.0.0:1", "[::]:1", "127.example:1"}) {
    EXPECT_FALSE(Address::Parse(text)->IsOnThisMachine()) << text;
  }
}

TEST(AddressTest, EscapesAPathForGrpc) {
  EXPECT_EQ(Address::Parse("unix:/a b/c?d#%")->ToGrpcTarget(),
            "unix:/a%20b/c%3Fd%23%25");
}

}  // namespace
}  // namespace canon
