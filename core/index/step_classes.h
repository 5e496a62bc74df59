// Sorts a run's steps into classes, and finds the pass of each. It is not
// thread-safe.

#ifndef CANON_CORE_INDEX_STEP_CLASSES_H_
#define CANON_CORE_INDEX_STEP_CLASSES_H_

#include <cstdint>
#include <tuple>
#include <vector>

#include "core/index/index.pb.h"
#include "core/index/page_writer.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"

namespace canon {

class StepClasses {
 public:
  // Steps may come in any order, and before their roots.
  void Add(uint32_t index, const record::Step& step);

  // Writes index::Root's `classes` to `table`. `op_names` has each op's index
  // in the strings of `head`.
  index::Outline Finish(const record::Run& head,
                        llvm::ArrayRef<uint32_t> op_names, TableWriter& table);

 private:
  struct Noted {
    uint32_t example;
    uint32_t root;
  };

  // There is one step for each class, as far as that is known without the
  // roots' names.
  std::vector<record::Step> examples_;
  llvm::DenseMap<
      std::tuple<uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, int, int>,
      uint32_t>
      example_of_;
  std::vector<Noted> steps_;
};

}  // namespace canon

#endif  // CANON_CORE_INDEX_STEP_CLASSES_H_
