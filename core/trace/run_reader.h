// Reads a run's ops, steps, nodes and strings by their numbers, whether the run
// is in memory or in a store's index. It is not thread-safe.

#ifndef CANON_CORE_TRACE_RUN_READER_H_
#define CANON_CORE_TRACE_RUN_READER_H_

#include <cstdint>
#include <memory>
#include <string>

#include "core/trace/record.pb.h"
#include "core/trace/record_access.h"

namespace canon {

class RunReader {
 public:
  // An item keeps its page of an index in memory.
  template <typename Item>
  using Pinned = std::shared_ptr<const Item>;

  virtual ~RunReader() = default;

  virtual const v1::RunInfo& info() const = 0;
  virtual uint32_t steps_size() const = 0;

  virtual Pinned<record::Op> op(uint32_t id) const = 0;
  virtual Pinned<record::Step> step(int64_t number) const = 0;
  virtual Pinned<record::Node> node(uint32_t index) const = 0;
  virtual Pinned<std::string> string(uint32_t index) const = 0;

  // This may leave out the step's lists of ops, which can be as long as the
  // module.
  virtual Pinned<record::Step> brief_step(int64_t number) const {
    return step(number);
  }
};

// Reads a run in memory, which it borrows.
class RecordReader final : public RunReader {
 public:
  explicit RecordReader(const record::Run& run) : run_(run) {}

  const v1::RunInfo& info() const override { return run_.info(); }
  uint32_t steps_size() const override { return run_.steps_size(); }

  Pinned<record::Op> op(uint32_t id) const override {
    return Borrow(OpAt(run_, id));
  }
  Pinned<record::Step> step(int64_t number) const override {
    return Borrow(StepAt(run_, number));
  }
  Pinned<record::Node> node(uint32_t index) const override {
    return Borrow(run_.nodes(static_cast<int>(index)));
  }
  Pinned<std::string> string(uint32_t index) const override {
    return Borrow(StringAt(run_, index));
  }

 private:
  // A pointer without an owner counts no references.
  template <typename Item>
  static Pinned<Item> Borrow(const Item& item) {
    return {std::shared_ptr<void>(), &item};
  }

  const record::Run& run_;
};

}  // namespace canon

#endif  // CANON_CORE_TRACE_RUN_READER_H_
