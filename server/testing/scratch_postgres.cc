#include "server/testing/scratch_postgres.h"

#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include "gtest/gtest.h"
#include "support/process.h"

namespace canon {

ScratchPostgres::ScratchPostgres() {
  std::array<int, 2> ends = {-1, -1};
  EXPECT_EQ(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()),
            0);
  socket_ = Descriptor(ends[0]);
  const Descriptor child_end(ends[1]);
  pid_ =
      Spawn(
          {.words = {"/usr/bin/python3", "-B", "-m", "tests.support.postgres"},
           .descriptors = {child_end.get(), child_end.get(), STDERR_FILENO}})
          .value();
}

ScratchPostgres::~ScratchPostgres() {
  socket_ = Descriptor();
  Reap(pid_);
}

std::string ScratchPostgres::Call(const std::string& method) {
  const std::string request = method + "\n";
  EXPECT_GT(write(socket_.get(), request.data(), request.size()), 0);
  std::array<char, 512> reply = {};
  EXPECT_GT(read(socket_.get(), reply.data(), reply.size() - 1), 0) << method;
  const std::string result = reply.data();
  return result.substr(0, result.find('\n'));
}

}  // namespace canon
