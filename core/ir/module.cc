#include "core/ir/module.h"

#include "core/compat/split_input.h"
#include "core/hooks/hooks.h"
#include "core/ir/find.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/raw_ostream.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/AsmParser/AsmParserState.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/Parser/Parser.h"

namespace canon {
namespace {

// Without the keyword `loc`, an op's location is its position.
bool MaySpellLocations(llvm::StringRef text) {
  for (size_t at = Find(text, "loc"); at != llvm::StringRef::npos;
       at = Find(text, "loc", at + 1)) {
    const bool inside_word =
        (at > 0 && llvm::isAlpha(text[at - 1])) ||
        (at + 3 < text.size() && llvm::isAlpha(text[at + 3]));
    if (!inside_word) return true;
  }
  return false;
}

// The parser creates each op at its position, and only then reads its `loc`.
// Noting that costs far less than the parser's own state does.
class FirstLocations final : public Hooks {
 public:
  explicit FirstLocations(Module::Locations& locations)
      : locations_(locations) {}

  void OnCreate(mlir::Operation* op) override { locations_[op] = op->getLoc(); }

 private:
  Module::Locations& locations_;
};

std::string TextOf(llvm::SMRange range) {
  return {range.Start.getPointer(), range.End.getPointer()};
}

}  // namespace

Module::Detail Module::DetailFor(llvm::StringRef text, Detail wanted) {
  return wanted == Detail::kPositions && MaySpellLocations(text)
             ? Detail::kPositionsDespiteLocations
             : wanted;
}

Module::Module(const Source& source)
    : source_(source), parsed_text_(source.contents().data()) {}

Module::~Module() = default;

std::unique_ptr<Module> Module::Parse(const Source& source,
                                      llvm::StringRef piece,
                                      llvm::StringRef name, Detail detail,
                                      mlir::MLIRContext& context) {
  const bool is_own_file = PieceName::Parse(name).has_value();
  llvm::SourceMgr own_file;
  if (is_own_file) {
    own_file.AddNewSourceBuffer(
        llvm::MemoryBuffer::getMemBuffer(piece, name,
                                         /*RequiresNullTerminator=*/false),
        {});
  }
  llvm::SourceMgr& buffers =
      is_own_file ? own_file : source.BuffersFor(piece, name);
  auto module = std::make_unique<Module>(source);
  const mlir::ParserConfig config(&context, /*verifyAfterParse=*/false,
                                  &module->foreign_resources_);
  if (is_own_file && detail == Detail::kPositions)
    detail = Detail::kPositionsDespiteLocations;
  if (!source.is_bytecode() && !is_own_file &&
      detail == Detail::kPositionsDespiteLocations && HooksAreInstalled()) {
    FirstLocations listener(module->first_locations_);
    const ScopedHooks hooks(&listener);
    module->owned_ = mlir::parseSourceFile<mlir::ModuleOp>(buffers, config);
  } else if (!source.is_bytecode() && detail > Detail::kPositions) {
    module->parser_state_ = std::make_unique<mlir::AsmParserState>();
    module->owned_ = module->ParseText(buffers, piece, config);
  } else {
    module->owned_ = mlir::parseSourceFile<mlir::ModuleOp>(buffers, config);
  }
  module->root_ = module->owned_.get();
  return module->owned_ ? std::move(module) : nullptr;
}

std::unique_ptr<Module> Module::Borrow(
    const Source& source, llvm::StringRef piece, llvm::StringRef text,
    mlir::Operation* op, std::unique_ptr<mlir::AsmParserState> state) {
  auto module = std::make_unique<Module>(source);
  module->root_ = op;
  module->parser_state_ = std::move(state);
  module->parsed_text_ = text.data();
  module->parsed_offset_ = piece.data() - source.contents().data();
  return module;
}

// This is parseSourceFile, except that it can keep the parser's state.
mlir::OwningOpRef<mlir::ModuleOp> Module::ParseText(
    llvm::SourceMgr& buffers, llvm::StringRef piece,
    const mlir::ParserConfig& config) {
  mlir::Block block;
  if (mlir::failed(mlir::parseAsmSourceFile(buffers, &block, config,
                                            parser_state_.get()))) {
    return nullptr;
  }
  const llvm::MemoryBuffer& file =
      *buffers.getMemoryBuffer(buffers.getMainFileID());
  const Position start = piece.data() == file.getBufferStart()
                             ? Position()
                             : source_.PositionOf(piece.begin());
  return mlir::detail::constructContainerOpForParserIfNecessary<mlir::ModuleOp>(
      &block, config.getContext(),
      mlir::FileLineColLoc::get(config.getContext(), file.getBufferIdentifier(),
                                start.line, start.column));
}

std::optional<Position> Module::PositionOf(mlir::Operation* op) const {
  if (parser_state_ != nullptr) {
    const auto* definition = parser_state_->getOpDef(op);
    if (definition == nullptr) return std::nullopt;
    return source_.PositionOf(
        parsed_offset_ + (definition->loc.Start.getPointer() - parsed_text_));
  }
  const auto location_of = [this](mlir::Operation* each) {
    return first_locations_.lookup_or(each, mlir::LocationAttr(each->getLoc()));
  };
  const auto at = llvm::dyn_cast<mlir::FileLineColLoc>(location_of(op));
  mlir::Operation* parent = op->getParentOp();
  // An implicit op borrows its parent's location.
  if (!at || (parent != nullptr && location_of(parent) == at)) {
    return std::nullopt;
  }
  const Position position = {static_cast<int>(at.getLine()),
                             static_cast<int>(at.getColumn())};
  // The implicit module's location is the start of its piece, where no op can
  // be.
  if (parent == nullptr) {
    const llvm::StringRef text =
        source_.Line(position.line).value_or("").substr(position.column - 1);
    if (!text.starts_with("module") && !text.contains("builtin.module")) {
      return std::nullopt;
    }
  }
  return position;
}

void Module::ForEachName(
    llvm::function_ref<void(mlir::Value, std::string)> visit) const {
  if (parser_state_ == nullptr) return;
  root_->walk([&](mlir::Operation* op) {
    const auto* definition = parser_state_->getOpDef(op);
    if (definition == nullptr) return;
    unsigned end = op->getNumResults();
    for (const auto& group : llvm::reverse(definition->resultGroups)) {
      for (unsigned i = group.startIndex; i < end; ++i) {
        std::string name = TextOf(group.definition.loc);
        if (end - group.startIndex > 1) {
          name += "#" + llvm::utostr(i - group.startIndex);
        }
        visit(op->getResult(i), std::move(name));
      }
      end = group.startIndex;
    }
  });
  root_->walk([&](mlir::Block* block) {
    const auto* definition = parser_state_->getBlockDef(block);
    if (definition == nullptr) return;
    for (const auto [argument, text] :
         llvm::zip(block->getArguments(), definition->arguments)) {
      if (text.loc.isValid()) visit(argument, TextOf(text.loc));
    }
  });
}

mlir::LogicalResult Module::Write(const OutputFormat& format,
                                  std::string& output) {
  if (!format.is_bytecode) {
    Print(format.printing, output);
    return mlir::success();
  }
  llvm::raw_string_ostream stream(output);
  mlir::LogicalResult result = mlir::failure();
  WhilePrinting([&] {
    result = mlir::writeBytecodeToFile(
        root_, stream, mlir::BytecodeWriterConfig(foreign_resources_));
  });
  return result;
}

void Module::Print(const mlir::OpPrintingFlags& flags, std::string& output,
                   std::vector<PrintedOp>* printed) {
  WhilePrinting(
      [&] { PrintIr(root_, flags, foreign_resources_, output, printed); });
}

void Module::WhilePrinting(llvm::function_ref<void()> print) const {
  printing_listener_(/*begins=*/true);
  print();
  printing_listener_(/*begins=*/false);
}

}  // namespace canon
