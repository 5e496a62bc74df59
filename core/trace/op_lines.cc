#include "core/trace/op_lines.h"

#include <algorithm>

#include "core/ir/utf8.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/OpImplementation.h"

namespace canon {
namespace {

constexpr size_t kMaxLineBytes = 1000;
constexpr int64_t kMaxElements = 16;

}  // namespace

// An op's own `print` method writes to this.
class OpLines::Printer final : public mlir::OpAsmPrinter {
 public:
  Printer(OpLines& lines, std::string& text) : lines_(lines), stream_(text) {}

  void printCustomOrGenericOp(mlir::Operation* op) override {
    if (op->getNumResults() > 0) *this << op->getResults() << " = ";
    // An op's printer counts on what its verifier checks.
    const mlir::ScopedDiagnosticHandler silence(op->getContext(),
                                                [](mlir::Diagnostic&) {});
    if (op->isRegistered() &&
        mlir::succeeded(op->getName().verifyInvariants(op)) &&
        llvm::none_of(op->getRegions(), IsUnfinished)) {
      op->getName().printAssembly(op, *this, /*defaultDialect=*/"");
    } else {
      printGenericOp(op, /*print_name=*/true);
    }
  }

  void printGenericOp(mlir::Operation* op, bool print_name) override {
    if (print_name) printString(op->getName().getStringRef());
    *this << "(" << op->getOperands() << ")";
    for (mlir::Block* successor : op->getSuccessors())
      *this << " " << successor;
    if (op->getNumRegions() > 0) *this << " ({...})";
    printOptionalAttrDict(op->getAttrs(), {});
    *this << " : ";
    printFunctionalType(op);
  }

  llvm::raw_ostream& getStream() const override { return stream_; }
  void printNewline() override { stream_ << " "; }
  void increaseIndent() override {}
  void decreaseIndent() override {}
  void printOptionalLocationSpecifier(mlir::Location) override {}
  void shadowRegionArgs(mlir::Region&, mlir::ValueRange) override {}
  void printRegion(mlir::Region&, bool, bool, bool) override {
    stream_ << "{...}";
  }

  void printOperand(mlir::Value value) override {
    printOperand(value, stream_);
  }
  void printOperand(mlir::Value value, llvm::raw_ostream& stream) override {
    stream << lines_.NameOf(value);
  }
  void printRegionArgument(mlir::BlockArgument argument,
                           llvm::ArrayRef<mlir::NamedAttribute> attributes,
                           bool omit_type) override {
    printOperand(argument);
    if (!omit_type) *this << ": " << argument.getType();
    printOptionalAttrDict(attributes, {});
  }

  void printSuccessor(mlir::Block* block) override {
    std::string& name = lines_.names_[block];
    if (name.empty()) name = "^bb" + llvm::itostr(++lines_.blocks_);
    stream_ << name;
  }
  void printSuccessorAndUseList(mlir::Block* block,
                                mlir::ValueRange operands) override {
    printSuccessor(block);
    if (operands.empty()) return;
    stream_ << "(";
    printOperands(operands);
    *this << " : " << operands.getTypes() << ")";
  }

  void printType(mlir::Type type) override {
    type.print(stream_, lines_.state_);
  }
  void printAttribute(mlir::Attribute attribute) override {
    attribute.print(stream_, lines_.state_);
  }
  void printAttributeWithoutType(mlir::Attribute attribute) override {
    attribute.print(stream_, lines_.state_, /*elideType=*/true);
  }
  void printNamedAttribute(mlir::NamedAttribute attribute) override {
    printKeywordOrString(attribute.getName());
    if (llvm::isa<mlir::UnitAttr>(attribute.getValue())) return;
    *this << " = " << attribute.getValue();
  }
  void printOptionalAttrDict(llvm::ArrayRef<mlir::NamedAttribute> attributes,
                             llvm::ArrayRef<llvm::StringRef> elided) override {
    PrintDictionary(" {", attributes, elided);
  }
  void printOptionalAttrDictWithKeyword(
      llvm::ArrayRef<mlir::NamedAttribute> attributes,
      llvm::ArrayRef<llvm::StringRef> elided) override {
    PrintDictionary(" attributes {", attributes, elided);
  }
  mlir::LogicalResult printAlias(mlir::Attribute) override {
    return mlir::failure();
  }
  mlir::LogicalResult printAlias(mlir::Type) override {
    return mlir::failure();
  }

  void printFloat(const llvm::APFloat& value) override {
    llvm::SmallString<32> text;
    value.toString(text);
    stream_ << text;
  }
  void printString(llvm::StringRef text) override {
    stream_ << '"';
    llvm::printEscapedString(text, stream_);
    stream_ << '"';
  }
  void printKeywordOrString(llvm::StringRef text) override {
    const bool bare = !text.empty() && llvm::all_of(text, [](char c) {
      return llvm::isAlnum(c) || c == '_' || c == '.' || c == '$';
    });
    if (!bare) return printString(text);
    stream_ << text;
  }
  void printSymbolName(llvm::StringRef name) override {
    stream_ << "@";
    printKeywordOrString(name);
  }
  void printResourceHandle(const mlir::AsmDialectResourceHandle&) override {
    stream_ << "...";
  }

  void printAffineMapOfSSAIds(mlir::AffineMapAttr attribute,
                              mlir::ValueRange operands) override {
    const mlir::AffineMap map = attribute.getValue();
    llvm::interleaveComma(
        map.getResults(), stream_, [&](mlir::AffineExpr each) {
          printAffineExprOfSSAIds(each, operands.take_front(map.getNumDims()),
                                  operands.drop_front(map.getNumDims()));
        });
  }

  // Prints the expression as "d0 + s1", and puts operands for those words.
  void printAffineExprOfSSAIds(mlir::AffineExpr expression,
                               mlir::ValueRange dimensions,
                               mlir::ValueRange symbols) override {
    std::string text;
    llvm::raw_string_ostream(text) << expression;
    for (llvm::StringRef rest = text; !rest.empty();) {
      const char first = rest.front();
      rest = rest.drop_front();
      unsigned index = 0;
      if ((first != 'd' && first != 's') || rest.consumeInteger(10, index)) {
        stream_ << first;
      } else if (first == 'd') {
        printOperand(dimensions[index]);
      } else {
        *this << "symbol(" << symbols[index] << ")";
      }
    }
  }

 protected:
  mlir::LogicalResult pushCyclicPrinting(const void* object) override {
    return mlir::success(being_printed_.insert(object));
  }
  void popCyclicPrinting() override { being_printed_.pop_back(); }

 private:
  // Returns whether a block lacks its terminator.
  static bool IsUnfinished(mlir::Region& region) {
    mlir::Operation* owner = region.getParentOp();
    return !owner->hasTrait<mlir::OpTrait::NoTerminator>() &&
           llvm::any_of(region, [](mlir::Block& block) {
             return !block.mightHaveTerminator();
           });
  }

  void PrintDictionary(llvm::StringRef opening,
                       llvm::ArrayRef<mlir::NamedAttribute> attributes,
                       llvm::ArrayRef<llvm::StringRef> elided) {
    bool opened = false;
    for (const mlir::NamedAttribute& attribute : attributes) {
      if (llvm::is_contained(elided, attribute.getName().getValue())) continue;
      stream_ << (std::exchange(opened, true) ? ", " : opening);
      printNamedAttribute(attribute);
    }
    if (opened) stream_ << "}";
  }

  OpLines& lines_;
  mutable llvm::raw_string_ostream stream_;
  llvm::SetVector<const void*> being_printed_;
};

OpLines::OpLines(mlir::MLIRContext* context)
    : state_(context, mlir::OpPrintingFlags()
                          .enableDebugInfo(false)
                          .printGenericOpForm(false)
                          .elideLargeElementsAttrs(kMaxElements)
                          .useLocalScope()) {}

void OpLines::Forget(mlir::Operation* op) {
  for (const mlir::Value result : op->getResults())
    names_.erase(result.getAsOpaquePointer());
}

void OpLines::Forget(mlir::Block* block) {
  names_.erase(block);
  for (const mlir::Value each : block->getArguments())
    names_.erase(each.getAsOpaquePointer());
}

const std::string& OpLines::NameOf(mlir::Value value) {
  std::string& name = names_[value.getAsOpaquePointer()];
  if (name.empty()) name = "%new" + llvm::itostr(++new_values_);
  return name;
}

std::string OpLines::Print(mlir::Operation* op) {
  std::string text;
  Printer(*this, text).printCustomOrGenericOp(op);
  if (text.size() > kMaxLineBytes)
    text.replace(kMaxLineBytes, text.size(), "...");
  std::ranges::replace(text, '\n', ' ');
  return ToUtf8(text);
}

}  // namespace canon
