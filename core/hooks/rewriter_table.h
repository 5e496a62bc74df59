// A copy of a rewriter's virtual table, in which methods can be replaced.
//
// A table lies in the same object file as its methods, so neither symbol lookup
// nor --wrap is sure to redirect it. This relies on the Itanium C++ ABI.

#ifndef CANON_CORE_HOOKS_REWRITER_TABLE_H_
#define CANON_CORE_HOOKS_REWRITER_TABLE_H_

#include <cstddef>
#include <cstring>
#include <vector>

#include "llvm/ADT/STLFunctionalExtras.h"
#include "mlir/IR/PatternMatch.h"

namespace canon {

class RewriterTable {
 public:
  // The rewriter's class must add no virtual method to PatternRewriter's.
  explicit RewriterTable(const mlir::PatternRewriter& rewriter)
      : words_(TableOf(rewriter) - kHeaderWords,
               TableOf(rewriter) + SlotOf(&Longer::First)) {}

  // Returns whether a virtual call of `method` goes to `function`.
  template <typename Method, typename Function>
  static bool Calls(const mlir::PatternRewriter& rewriter, Method method,
                    Function* function) {
    return TableOf(rewriter)[SlotOf(method)] ==
           reinterpret_cast<void*>(function);
  }

  template <typename Method, typename Function>
  void Replace(Method method, Function* function) {
    words_[kHeaderWords + SlotOf(method)] = reinterpret_cast<void*>(function);
  }

  // Makes `rewriter` use this table for the length of `run`.
  mlir::LogicalResult Lend(
      mlir::PatternRewriter& rewriter,
      llvm::function_ref<mlir::LogicalResult()> run) const {
    void* const* const own = TableOf(rewriter);
    SetTable(rewriter, &words_[kHeaderWords]);
    const mlir::LogicalResult result = run();
    SetTable(rewriter, own);
    return result;
  }

 private:
  // The offset of the whole object and its type come before the slots.
  static constexpr size_t kHeaderWords = 2;

  // Its one slot follows the last of a rewriter's.
  struct Longer : mlir::PatternRewriter {
    virtual void First() = 0;
  };

  // A pointer to a virtual method begins with its offset in the table. On some
  // processors the lowest bit is set too.
  template <typename Method>
  static size_t SlotOf(Method method) {
    size_t offset = 0;
    std::memcpy(&offset, static_cast<const void*>(&method), sizeof offset);
    return offset / sizeof(void*);
  }

  static void* const* TableOf(const mlir::PatternRewriter& rewriter) {
    void* const* table = nullptr;
    std::memcpy(static_cast<void*>(&table), static_cast<const void*>(&rewriter),
                sizeof table);
    return table;
  }

  static void SetTable(mlir::PatternRewriter& rewriter, void* const* table) {
    std::memcpy(static_cast<void*>(&rewriter), static_cast<const void*>(&table),
                sizeof table);
  }

  std::vector<void*> words_;
};

}  // namespace canon

#endif  // CANON_CORE_HOOKS_REWRITER_TABLE_H_
