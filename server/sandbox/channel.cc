#include "server/sandbox/channel.h"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cstdint>
#include <span>

namespace canon {
namespace {

// These are the sizes of the header and the body, each of which is less than 2
// GiB.
using Sizes = std::array<int32_t, 2>;

bool Await(int socket, int16_t event, absl::Duration time) {
  pollfd wait = {.fd = socket, .events = event, .revents = 0};
  const int64_t milliseconds =
      time == absl::InfiniteDuration() ? -1 : absl::ToInt64Milliseconds(time);
  return poll(&wait, 1, static_cast<int>(milliseconds)) > 0;
}

iovec PartOf(const std::string& bytes) {
  return {const_cast<char*>(bytes.data()), bytes.size()};
}

// Sends all of `parts` for POLLOUT, and fills them for POLLIN.
bool Transfer(int socket, int16_t direction, std::span<iovec> parts,
              const Channel::PollCallback& callback) {
  using Clock = std::chrono::steady_clock;
  Clock::time_point last_asked = Clock::now();
  size_t moved = 0;
  while (true) {
    for (; !parts.empty() && moved >= parts[0].iov_len;
         parts = parts.subspan(1)) {
      moved -= parts[0].iov_len;
    }
    if (parts.empty()) return true;
    parts[0] = {static_cast<char*>(parts[0].iov_base) + moved,
                parts[0].iov_len - moved};

    msghdr header = {};
    header.msg_iov = parts.data();
    header.msg_iovlen = parts.size();
    const ssize_t count =
        direction == POLLOUT
            ? sendmsg(socket, &header, MSG_DONTWAIT | MSG_NOSIGNAL)
            : recvmsg(socket, &header, MSG_DONTWAIT);
    if (count == 0 || (count < 0 && errno != EAGAIN)) return false;
    moved = std::max<ssize_t>(count, 0);
    if (count < 0) Await(socket, direction, callback.interval);
    if (absl::FromChrono(Clock::now() - last_asked) >= callback.interval) {
      if (!callback.proceed()) return false;
      last_asked = Clock::now();
    }
  }
}

}  // namespace

bool Channel::Send(const Message& message, const PollCallback& callback) {
  Sizes sizes = {static_cast<int32_t>(message.header.size()),
                 static_cast<int32_t>(message.body.size())};
  std::array<iovec, 3> parts = {iovec{sizes.data(), sizeof(sizes)},
                                PartOf(message.header), PartOf(message.body)};
  return Transfer(socket_.get(), POLLOUT, parts, callback);
}

bool Channel::Receive(Message& message, const PollCallback& callback) {
  Sizes sizes = {};
  std::array<iovec, 1> start = {iovec{sizes.data(), sizeof(sizes)}};
  if (!Transfer(socket_.get(), POLLIN, start, callback) || sizes[0] < 0 ||
      sizes[1] < 0) {
    return false;
  }
  message.header.resize(sizes[0]);
  message.body.resize(sizes[1]);
  std::array<iovec, 2> parts = {PartOf(message.header), PartOf(message.body)};
  return Transfer(socket_.get(), POLLIN, parts, callback);
}

bool Channel::AwaitMessage(absl::Duration time) const {
  return Await(socket_.get(), POLLIN, time);
}

}  // namespace canon
