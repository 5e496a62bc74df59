// Keeps what passes write to the standard streams, so that it reaches the
// caller and not the server's terminal.

#ifndef CANON_CORE_DRIVER_CONSOLE_H_
#define CANON_CORE_DRIVER_CONSOLE_H_

#include <cstddef>
#include <string>
#include <utility>

#include "canon/v1/canonicalize.pb.h"
#include "core/ir/diagnostics.h"

namespace canon {

// The standard streams of a process that runs one execution at a time.
class Console {
 public:
  virtual ~Console() = default;

  // Returns what has been written to `stream` since the last call.
  virtual std::string Take(v1::Stream stream) = 0;
};

// Notes where an execution's printed text lies among its output and its
// diagnostics. It is not thread-safe.
class Printout {
 public:
  // `console` may be null. All three arguments are borrowed.
  Printout(Console* console, v1::CanonicalizeResponse& response,
           const Diagnostics& diagnostics)
      : console_(console), response_(response), diagnostics_(diagnostics) {
    Collect();
    response_.clear_printed();  // That was an earlier execution's.
  }

  // Call this before the output or the diagnostics grow.
  void Collect() {
    if (console_ == nullptr) return;
    Add(v1::STREAM_OUTPUT, response_.output().size());
    Add(v1::STREAM_ERROR, diagnostics_.size());
  }

  // Forgets all but the first `size` entries of the response's `printed`.
  void Truncate(int size) {
    Collect();
    response_.mutable_printed()->DeleteSubrange(
        size, response_.printed_size() - size);
  }

 private:
  void Add(v1::Stream stream, size_t position) {
    std::string text = console_->Take(stream);
    if (text.empty()) return;
    v1::Printed& printed = *response_.add_printed();
    printed.set_stream(stream);
    printed.set_text(std::move(text));
    printed.set_position(static_cast<int64_t>(position));
  }

  Console* const console_;
  v1::CanonicalizeResponse& response_;
  const Diagnostics& diagnostics_;
};

}  // namespace canon

#endif  // CANON_CORE_DRIVER_CONSOLE_H_
