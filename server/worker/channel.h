// Messages over the socket between a server and one worker. Not thread-safe.

#ifndef CANON_SERVER_WORKER_CHANNEL_H_
#define CANON_SERVER_WORKER_CHANNEL_H_

#include <functional>
#include <string>
#include <utility>

#include "absl/time/time.h"
#include "support/descriptor.h"

namespace canon {

class Channel {
 public:
  // Is asked at intervals during a transfer, and returns whether to go on.
  struct Patience {
    absl::Duration interval = absl::InfiniteDuration();
    std::function<bool()> lasts = [] { return true; };
  };

  // A header, and a body whose type the header tells. They travel apart so that
  // no module is copied into an envelope.
  struct Letter {
    std::string header;
    std::string body;
  };

  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

  // These return false if the other side is gone or the patience is. The
  // channel is then of no more use.
  bool Send(const Letter& letter, const Patience& patience);
  bool Receive(Letter& letter, const Patience& patience);

  // Whether a letter, or the end, comes within `time`.
  bool AwaitLetter(absl::Duration time) const;

 private:
  Descriptor socket_;
};

}  // namespace canon

#endif  // CANON_SERVER_WORKER_CHANNEL_H_
