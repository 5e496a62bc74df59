// The weights of a module, which stay with the client while the server works on
// stand-ins for them.
//
// It borrows the module, and is not thread-safe.

#ifndef CANON_CLIENT_WEIGHTS_WEIGHTS_H_
#define CANON_CLIENT_WEIGHTS_WEIGHTS_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include "client/weights/pieces.h"

namespace canon {

class Weights {
 public:
  // `release` is called whenever some megabytes of `module` have been read.
  Weights(std::string_view module, std::function<void()> release);

  // This counts the weights that are kept back, and equal ones once.
  uint64_t kept_bytes() const { return kept_bytes_; }

  // Returns the module with stand-ins for those weights.
  const Pieces& input() const { return input_; }

  // From now on the input has these weights themselves.
  void Include(const std::vector<uint32_t>& numbers);

  // Returns `output` with weights in the place of its stand-ins, or nothing if
  // one of them cannot be replaced. The result borrows `output`.
  std::optional<Pieces> Restore(std::string_view output) const;

  // Does what Pieces::Write does, and releases what it has read.
  bool Write(const Pieces& pieces, Sink sink);

 private:
  struct Entry {
    Blob blob;
    std::string stand_in;
    bool is_kept = true;
  };

  void BuildInput();
  Blob StandInFor(const Blob& blob);
  Entry& EntryFor(const Blob& blob);
  Entry& AddEntry(const Blob& blob);
  void NoteRead(size_t bytes);

  const std::string_view module_;
  const std::function<void()> release_;
  size_t unreleased_bytes_ = 0;
  std::deque<Entry> entries_;  // A number is an index into this.
  std::map<const char*, Entry*> by_address_;
  // Most blobs differ in their size or in a few samples. Only the first with
  // some samples is in this map, and the later ones are in the next.
  std::map<std::string, Entry*> by_sample_;
  std::multimap<size_t, Entry*> by_hash_;
  uint64_t kept_bytes_ = 0;
  Pieces input_;
};

}  // namespace canon

#endif  // CANON_CLIENT_WEIGHTS_WEIGHTS_H_
