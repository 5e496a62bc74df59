#include "core/passes/attachments.h"

#include <string>
#include <utility>

#include "core/ir/module.h"
#include "core/ir/source.h"
#include "core/passes/transform_library.h"
#include "mlir/Dialect/PDL/IR/PDL.h"
#include "mlir/Dialect/PDL/IR/PDLOps.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Rewrite/FrozenRewritePatternSet.h"
#include "mlir/Rewrite/PatternApplicator.h"

namespace canon {
namespace {

mlir::OwningOpRef<mlir::ModuleOp> Parse(const Attachment& attachment,
                                        mlir::MLIRContext& context) {
  const Source source(attachment.contents);
  const std::string name =
      attachment.name.empty() ? "<attachment>" : attachment.name;
  if (source.IsWideText()) {
    mlir::emitError(mlir::FileLineColLoc::get(&context, name, 0, 0))
        << "this looks like UTF-16 or UTF-32; save it as UTF-8";
    return nullptr;
  }
  const auto module = Module::Parse(source, source.contents(), name,
                                    Module::Detail::kNone, context);
  if (module == nullptr || mlir::failed(mlir::verify(module->op())))
    return nullptr;
  return module->op().clone();
}

// MLIR compiles all PDL patterns into one program, in which they have no names
// and match in one go. Here each has a program of its own, so that it can be
// named, filtered, timed and left out like any other.
class PdlPattern final : public mlir::RewritePattern {
 public:
  PdlPattern(mlir::pdl::PatternOp pattern, std::string name)
      : RewritePattern(MatchAnyOpTypeTag(), pattern.getBenefit(),
                       pattern.getContext()),
        name_(std::move(name)),
        program_(Compile(pattern)),
        applicator_(program_) {
    setDebugName(name_);
    applicator_.applyDefaultCostModel();
  }

  mlir::LogicalResult matchAndRewrite(
      mlir::Operation* op, mlir::PatternRewriter& rewriter) const override {
    return applicator_.matchAndRewrite(op, rewriter);
  }

 private:
  static mlir::RewritePatternSet Compile(mlir::pdl::PatternOp pattern) {
    mlir::OwningOpRef<mlir::ModuleOp> alone =
        mlir::ModuleOp::create(pattern.getLoc());
    alone->push_back(pattern->clone());
    return {mlir::PDLPatternModule(std::move(alone))};
  }

  const std::string name_;
  const mlir::FrozenRewritePatternSet program_;
  mutable mlir::PatternApplicator applicator_;
};

bool CallsNativeCode(mlir::Operation* op) {
  auto rewrite = llvm::dyn_cast<mlir::pdl::RewriteOp>(op);
  return llvm::isa<mlir::pdl::ApplyNativeConstraintOp,
                   mlir::pdl::ApplyNativeRewriteOp>(op) ||
         (rewrite && rewrite.getName());
}

}  // namespace

mlir::LogicalResult LoadTransformScripts(llvm::ArrayRef<Attachment> scripts,
                                         mlir::MLIRContext& context) {
  for (const Attachment& script : scripts) {
    mlir::OwningOpRef<mlir::ModuleOp> module = Parse(script, context);
    if (!module || mlir::failed(AddToTransformLibrary(std::move(module))))
      return mlir::failure();
  }
  return mlir::success();
}

mlir::FailureOr<std::vector<std::unique_ptr<mlir::RewritePattern>>>
CompilePatterns(llvm::ArrayRef<Attachment> modules,
                mlir::MLIRContext& context) {
  std::vector<std::unique_ptr<mlir::RewritePattern>> patterns;
  for (const Attachment& attachment : modules) {
    // A compiler of one's own need not have registered it.
    context.loadDialect<mlir::pdl::PDLDialect>();
    const mlir::OwningOpRef<mlir::ModuleOp> module = Parse(attachment, context);
    if (!module) return mlir::failure();
    const mlir::WalkResult checked =
        module.get()->walk([](mlir::Operation* op) -> mlir::WalkResult {
          if (!CallsNativeCode(op)) return mlir::WalkResult::advance();
          return mlir::emitError(op->getLoc(),
                                 "a request's pattern cannot call native code");
        });
    if (checked.wasInterrupted()) return mlir::failure();

    // The input need not have loaded the dialects of the ops that they create.
    module.get()->walk([&](mlir::pdl::OperationOp op) {
      if (op.getOpName() && op->getParentOfType<mlir::pdl::RewriteOp>()) {
        context.getOrLoadDialect(op.getOpName()->split('.').first);
      }
    });
    const size_t earlier = patterns.size();
    module.get()->walk([&](mlir::pdl::PatternOp pattern) {
      const std::string numbered = "pdl" + std::to_string(patterns.size() + 1);
      patterns.push_back(std::make_unique<PdlPattern>(
          pattern, pattern.getSymName().value_or(numbered).str()));
    });
    if (patterns.size() == earlier) {
      return mlir::emitError(module.get().getLoc(),
                             "there is no pdl.pattern here");
    }
  }
  return patterns;
}

}  // namespace canon
