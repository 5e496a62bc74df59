// Carries messages over the socket between a server and one worker. It is not
// thread-safe.

#ifndef CANON_SERVER_SANDBOX_CHANNEL_H_
#define CANON_SERVER_SANDBOX_CHANNEL_H_

#include <functional>
#include <string>
#include <utility>

#include "absl/time/time.h"
#include "support/descriptor.h"

namespace canon {

class Channel {
 public:
  // It is asked at intervals during a transfer, and returns whether to go on.
  struct PollCallback {
    absl::Duration interval = absl::InfiniteDuration();
    std::function<bool()> proceed = [] { return true; };
  };

  // A message is a header, and a body whose type the header tells. They travel
  // apart so that no module is copied into an envelope.
  struct Message {
    std::string header;
    std::string body;
  };

  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

  // These return false if the other side is gone or the callback says to stop.
  // The channel is then of no more use.
  bool Send(const Message& message, const PollCallback& callback);
  bool Receive(Message& message, const PollCallback& callback);

  // Returns whether a message, or the end, comes within `time`.
  bool AwaitMessage(absl::Duration time) const;

 private:
  Descriptor socket_;
};

}  // namespace canon

#endif  // CANON_SERVER_SANDBOX_CHANNEL_H_
