#include "server/worker/channel.h"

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

// Of the header and the body. A message holds less than 2 GiB.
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
              const Channel::Patience& patience) {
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

    msghdr message = {};
    message.msg_iov = parts.data();
    message.msg_iovlen = parts.size();
    const ssize_t count =
        direction == POLLOUT
            ? sendmsg(socket, &message, MSG_DONTWAIT | MSG_NOSIGNAL)
            : recvmsg(socket, &message, MSG_DONTWAIT);
    if (count == 0 || (count < 0 && errno != EAGAIN)) return false;
    moved = std::max<ssize_t>(count, 0);
    if (count < 0) Await(socket, direction, patience.interval);
    if (absl::FromChrono(Clock::now() - last_asked) >= patience.interval) {
      if (!patience.lasts()) return false;
      last_asked = Clock::now();
    }
  }
}

}  // namespace

bool Channel::Send(const Letter& letter, const Patience& patience) {
  Sizes sizes = {static_cast<int32_t>(letter.header.size()),
                 static_cast<int32_t>(letter.body.size())};
  std::array<iovec, 3> parts = {iovec{sizes.data(), sizeof(sizes)},
                                PartOf(letter.header), PartOf(letter.body)};
  return Transfer(socket_.get(), POLLOUT, parts, patience);
}

bool Channel::Receive(Letter& letter, const Patience& patience) {
  Sizes sizes = {};
  std::array<iovec, 1> start = {iovec{sizes.data(), sizeof(sizes)}};
  if (!Transfer(socket_.get(), POLLIN, start, patience) || sizes[0] < 0 ||
      sizes[1] < 0) {
    return false;
  }
  letter.header.resize(sizes[0]);
  letter.body.resize(sizes[1]);
  std::array<iovec, 2> parts = {PartOf(letter.header), PartOf(letter.body)};
  return Transfer(socket_.get(), POLLIN, parts, patience);
}

bool Channel::AwaitLetter(absl::Duration time) const {
  return Await(socket_.get(), POLLIN, time);
}

}  // namespace canon
