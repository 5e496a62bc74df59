// Lets MLIR work on a module that has stand-ins for its weights, and finds the
// weights on which the result depends.
//
// Each stand-in becomes an attribute or a resource of the real type and size.
// Its data is memory that notices a read, so no pass or pattern has to be
// known. While the module is printed, the data is the stand-in again.
//
// It serves one module, whose context must not be used again. It borrows the
// source, and is not thread-safe.

#ifndef CANON_CORE_WEIGHTS_ABSENT_WEIGHTS_H_
#define CANON_CORE_WEIGHTS_ABSENT_WEIGHTS_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>
#include "canon/v1/diagnostic.pb.h"
#include "core/ir/module.h"
#include "core/ir/source.h"
#include "core/weights/unread_memory.h"
#include "llvm/ADT/DenseMap.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "proto/messages/stand_in.h"

namespace canon {

struct DenseStorage;

class AbsentWeights {
 public:
  // `input_name` is what locations call the source.
  AbsentWeights(const Source& source, std::string input_name);

  // Returns what `parse` does. The result must not be printed once this object
  // is gone.
  std::unique_ptr<Module> Parse(
      llvm::function_ref<std::unique_ptr<Module>()> parse);

  // MLIR would have made one attribute of a stand-in and an equal tensor. This
  // looks for such tensors in the attributes of `op`.
  void NoteEqualTensors(mlir::Operation* op);

  // A diagnostic quotes its line, and has a column in it.
  void NoteDiagnostic(const v1::Diagnostic& diagnostic);

  // Returns the numbers of the weights that must be sent, if there are any. An
  // empty set means all of them.
  std::optional<std::set<uint32_t>> Needed() const;

 private:
  class Hooks;

  struct Entry {
    StandIn stand_in;
    std::unique_ptr<UnreadMemory> memory;
  };

  struct Resource {
    mlir::AsmResourceBlob* in_use;
    mlir::AsmResourceBlob other;
  };

  // Counts one use of the stand-in. Returns null if it cannot serve.
  Entry* Claim(const StandIn& stand_in);
  mlir::DenseElementsAttr MakeAttribute(mlir::ShapedType type,
                                        const StandIn& stand_in);
  void ClaimResources(mlir::MLIRContext& context);
  void NoteTensor(mlir::DenseIntOrFPElementsAttr tensor);
  void NoteLocation(mlir::Location location);
  void ShowStandIns(bool shows);

  const std::string input_name_;
  size_t unclaimed_ = 0;
  // For each line with a stand-in, this is the column of the first.
  std::map<int, int> columns_;
  std::map<uint32_t, Entry> weights_;
  uint64_t total_bytes_ = 0;
  llvm::DenseMap<std::pair<mlir::Type, Entry*>, mlir::DenseElementsAttr>
      attributes_;
  llvm::DenseMap<DenseStorage*, const Entry*> storages_;
  // These are the numbers of those attributes, by their types and prefixes.
  std::map<std::pair<const void*, llvm::StringRef>, std::vector<uint32_t>>
      numbers_;
  mlir::AttrTypeWalker tensor_finder_;
  std::vector<Resource> resources_;
  std::set<uint32_t> needed_;
  bool needs_all_ = false;
};

}  // namespace canon

#endif  // CANON_CORE_WEIGHTS_ABSENT_WEIGHTS_H_
