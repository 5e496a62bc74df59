#include "core/ir/printer.h"

#include <algorithm>
#include <utility>

#include "llvm/Support/raw_ostream.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/Operation.h"

namespace canon {
namespace {

using LocationMap = mlir::AsmState::LocationMap;

// MLIR's own line numbers drift wherever an op or attribute prints a newline by
// itself. So this stream notes where the text stood when each op was entered.
class MarkingStream final : public llvm::raw_ostream {
 public:
  MarkingStream(std::string& output, const LocationMap& entered)
      : raw_ostream(/*unbuffered=*/true), output_(output), entered_(entered) {}

  const std::vector<size_t>& marks() const { return marks_; }

 private:
  void write_impl(const char* data, size_t size) override {
    while (marks_.size() < entered_.size()) marks_.push_back(output_.size());
    output_.append(data, size);
  }

  uint64_t current_pos() const override { return output_.size(); }

  std::string& output_;
  const LocationMap& entered_;
  std::vector<size_t> marks_;
};

}  // namespace

void PrintIr(mlir::Operation* root, const mlir::OpPrintingFlags& flags,
             mlir::FallbackAsmResourceMap& foreign_resources,
             std::string& output, std::vector<PrintedOp>* printed) {
  LocationMap entered;
  MarkingStream stream(output, entered);
  mlir::AsmState state(root, mlir::OpPrintingFlags(flags).assumeVerified(),
                       printed != nullptr ? &entered : nullptr,
                       &foreign_resources);
  root->print(stream, state);
  stream << '\n';
  if (printed == nullptr) return;

  // MLIR's lines may be off, but they do give the order of the marks.
  std::vector<std::pair<unsigned, size_t>> by_line;
  root->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation* op) {
    if (const auto place = entered.find(op); place != entered.end()) {
      const auto [line, indent] = place->second;
      by_line.emplace_back(line, printed->size());
      printed->push_back({op, indent});
    }
  });
  if (!std::ranges::is_sorted(by_line)) std::ranges::sort(by_line);
  for (const auto [index, mark] :
       llvm::zip(llvm::make_second_range(by_line), stream.marks())) {
    (*printed)[index].offset += mark;
  }
}

}  // namespace canon
