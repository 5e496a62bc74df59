// Hands out a stored run's items and texts bit by bit, numbered as Unpack would
// number them. It borrows the packed run, and is not thread-safe.

#ifndef CANON_CORE_INDEX_RECORD_STREAM_H_
#define CANON_CORE_INDEX_RECORD_STREAM_H_

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/parallel/merge_traces.h"
#include "core/trace/record.pb.h"
#include "core/trace/string_table.h"

namespace canon {

class RecordStream {
 public:
  // It gets the items in stretches, which may come in any order.
  class Sink {
   public:
    virtual ~Sink() = default;
    virtual void Add(uint32_t id, const record::Op& op) = 0;
    // The step's `end_nanos` is its duration.
    virtual void Add(uint32_t index, const record::Step& step) = 0;
    virtual void Add(uint32_t index, const record::Node& node) = 0;
  };

  enum class Text : uint8_t { kRequestInput, kInputText, kOutput };

  explicit RecordStream(const record::PackedRun& packed) : packed_(packed) {}

  // Call these three in this order. Each reads the record once, and returns
  // false if it is damaged.
  bool ReadHead();
  bool ReadItems(Sink& sink);
  bool ReadTexts(absl::FunctionRef<void(Text, llvm::StringRef)> on_piece);

  // This is the run without its items and texts. ReadItems adds the strings of
  // its groups, each before the first item that uses it.
  const record::Run& head() const { return head_; }

  bool has_input_text() const { return has_input_text_; }

 private:
  void AddGroup(record::Run& group, size_t index, Sink& sink);

  const record::PackedRun& packed_;
  record::Run head_;
  bool has_input_text_ = false;

  // These serve a run that was made in groups.
  std::vector<FunctionTrace> layouts_;
  std::optional<StringTable> strings_;
  record::Op root_;
  std::map<uint32_t, record::Step> module_wide_steps_;
};

}  // namespace canon

#endif  // CANON_CORE_INDEX_RECORD_STREAM_H_
