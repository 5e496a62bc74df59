#include "core/hooks/hooks.h"

#include <utility>

#include "core/hooks/define_hook.h"
#include "core/hooks/rewriter_table.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir {
class AsmParserCodeCompleteContext;
class OperationFolder;
class ParserConfig;
class PatternApplicator;
}  // namespace mlir

namespace canon {
namespace {

using Driver = Hooks::Driver;
using Patterns = mlir::FrozenRewritePatternSet;
using ::mlir::LogicalResult;
using ::mlir::Operation;

thread_local Hooks* hooks = nullptr;

LogicalResult RunDriver(Driver driver, const Patterns& patterns,
                        Hooks::Run run) {
  return hooks != nullptr ? hooks->RunDriver(driver, patterns, run) : run();
}

Driver DriverFor(const mlir::ConversionConfig& config) {
  return config.allowPatternRollback ? Driver::kConversion
                                     : Driver::kConversionWithoutRollback;
}

LogicalResult SimplifyRegions(mlir::RewriterBase& rewriter,
                              llvm::MutableArrayRef<mlir::Region> regions,
                              bool only_unreachable_blocks, Hooks::Run run) {
  if (hooks == nullptr || regions.empty()) return run();
  return hooks->SimplifyRegions(regions.front().getParentOp(),
                                only_unreachable_blocks, rewriter, run);
}

// One of MLIR's functions that build an op may call another, and whether a hook
// sees that call depends on how MLIR was compiled. So none does.
Operation* Unwatched(llvm::function_ref<Operation*()> build) {
  const ScopedHooks none(nullptr);
  return build();
}

Operation* Create(llvm::function_ref<Operation*()> run) {
  if (hooks == nullptr) return run();
  Operation* const op = Unwatched(run);
  hooks->OnCreate(op);
  return op;
}

void ReportCopy(Operation& original, Operation& copy) {
  hooks->OnCreate(&copy);
  hooks->OnClone(&original, &copy);
}

// MLIR copies all the ops of a region before it copies their regions.
void ReportNestedCopies(Operation& original, Operation& copy) {
  for (auto [from, to] : llvm::zip(original.getRegions(), copy.getRegions())) {
    for (auto [older, newer] : llvm::zip(from.getOps(), to.getOps()))
      ReportCopy(older, newer);
    for (auto [older, newer] : llvm::zip(from.getOps(), to.getOps()))
      ReportNestedCopies(older, newer);
  }
}

Operation* Copy(Operation* original, llvm::function_ref<Operation*()> run) {
  if (hooks == nullptr) return run();
  Operation* const copy = Unwatched(run);
  ReportCopy(*original, *copy);
  ReportNestedCopies(*original, *copy);
  return copy;
}

}  // namespace

// NOLINTBEGIN(misc-use-internal-linkage): libMLIR must be able to find them.
namespace interposed {

CANON_HOOK(CreateFromState, "_ZN4mlir9Operation6createERKNS_14OperationStateE",
           Operation*, const mlir::OperationState& state) {
  return Create([&] { return MlirCreateFromState()(state); });
}

CANON_HOOK(CreateWithDictionary,
           "_ZN4mlir9Operation6createENS_8LocationENS_13OperationNameENS_"
           "9TypeRangeENS_10ValueRangeENS_14DictionaryAttrENS_"
           "16OpaquePropertiesENS_10BlockRangeEj",
           Operation*, mlir::Location location, mlir::OperationName name,
           mlir::TypeRange types, mlir::ValueRange operands,
           mlir::DictionaryAttr attributes, mlir::OpaqueProperties properties,
           mlir::BlockRange successors, unsigned regions) {
  return Create([&] {
    return MlirCreateWithDictionary()(location, name, types, operands,
                                      attributes, properties, successors,
                                      regions);
  });
}

CANON_HOOK(CreateWithList,
           "_ZN4mlir9Operation6createENS_8LocationENS_13OperationNameENS_"
           "9TypeRangeENS_10ValueRangeEONS_13NamedAttrListENS_"
           "16OpaquePropertiesENS_10BlockRangeEj",
           Operation*, mlir::Location location, mlir::OperationName name,
           mlir::TypeRange types, mlir::ValueRange operands,
           mlir::NamedAttrList&& attributes, mlir::OpaqueProperties properties,
           mlir::BlockRange successors, unsigned regions) {
  return Create([&] {
    return MlirCreateWithList()(location, name, types, operands,
                                std::move(attributes), properties, successors,
                                regions);
  });
}

CANON_HOOK(CreateWithRegions,
           "_ZN4mlir9Operation6createENS_8LocationENS_13OperationNameENS_"
           "9TypeRangeENS_10ValueRangeEONS_13NamedAttrListENS_"
           "16OpaquePropertiesENS_10BlockRangeENS_11RegionRangeE",
           Operation*, mlir::Location location, mlir::OperationName name,
           mlir::TypeRange types, mlir::ValueRange operands,
           mlir::NamedAttrList&& attributes, mlir::OpaqueProperties properties,
           mlir::BlockRange successors, mlir::RegionRange regions) {
  return Create([&] {
    return MlirCreateWithRegions()(location, name, types, operands,
                                   std::move(attributes), properties,
                                   successors, regions);
  });
}

CANON_HOOK(CloneShell, "_ZN4mlir9Operation19cloneWithoutRegionsEv", Operation*,
           Operation* op) {
  return Create([&] { return MlirCloneShell()(op); });
}

CANON_HOOK(CloneShellWithMapping,
           "_ZN4mlir9Operation19cloneWithoutRegionsERNS_9IRMappingE",
           Operation*, Operation* op, mlir::IRMapping& mapping) {
  return Create([&] { return MlirCloneShellWithMapping()(op, mapping); });
}

CANON_HOOK(Clone, "_ZN4mlir9Operation5cloneENS0_12CloneOptionsE", Operation*,
           Operation* op, Operation::CloneOptions options) {
  return Copy(op, [&] { return MlirClone()(op, options); });
}

CANON_HOOK(CloneWithMapping,
           "_ZN4mlir9Operation5cloneERNS_9IRMappingENS0_12CloneOptionsE",
           Operation*, Operation* op, mlir::IRMapping& mapping,
           Operation::CloneOptions options) {
  return Copy(op, [&] { return MlirCloneWithMapping()(op, mapping, options); });
}

CANON_HOOK(DestroyOp, "_ZN4mlir9Operation7destroyEv", void, Operation* op) {
  if (hooks == nullptr) return MlirDestroyOp()(op);
  hooks->Destroy(op, [op] { MlirDestroyOp()(op); });
}

// MLIR's own versions of these two may have the one above inlined.
CANON_HOOK(DeleteNode,
           "_ZN4llvm12ilist_traitsIN4mlir9OperationEE10deleteNodeEPS2_", void,
           Operation* op) {
  if (hooks == nullptr) return MlirDeleteNode()(op);
  DestroyOp(op);
}

CANON_HOOK(RemoveAndDestroyOp, "_ZN4mlir9Operation5eraseEv", void,
           Operation* op) {
  if (hooks == nullptr) return MlirRemoveAndDestroyOp()(op);
  op->remove();
  DestroyOp(op);
}

CANON_HOOK(DestroyBlock, "_ZN4mlir5BlockD1Ev", void, mlir::Block* block) {
  if (hooks != nullptr) hooks->OnDestroy(block);
  MlirDestroyBlock()(block);
}

// Done from here, the call of the destructor is sure to reach its hook.
CANON_HOOK(RemoveAndDestroyBlock, "_ZN4mlir5Block5eraseEv", void,
           mlir::Block* block) {
  if (hooks == nullptr) return MlirRemoveAndDestroyBlock()(block);
  block->getParent()->getBlocks().erase(block);
}

// This overload calls the next, so one fold may pass through both hooks.
CANON_HOOK(
    Fold,
    "_ZN4mlir9Operation4foldERN4llvm15SmallVectorImplINS_12OpFoldResultEEE",
    LogicalResult, Operation* op,
    llvm::SmallVectorImpl<mlir::OpFoldResult>& results) {
  const auto run = [&] { return MlirFold()(op, results); };
  return hooks != nullptr ? hooks->Fold(op, results, run) : run();
}

CANON_HOOK(FoldWithOperands,
           "_ZN4mlir9Operation4foldEN4llvm8ArrayRefINS_9AttributeEEERNS1_"
           "15SmallVectorImplINS_12OpFoldResultEEE",
           LogicalResult, Operation* op,
           llvm::ArrayRef<mlir::Attribute> operands,
           llvm::SmallVectorImpl<mlir::OpFoldResult>& results) {
  const auto run = [&] {
    return MlirFoldWithOperands()(op, operands, results);
  };
  return hooks != nullptr ? hooks->Fold(op, results, run) : run();
}

CANON_HOOK(TryFold,
           "_ZN4mlir9OpBuilder7tryFoldEPNS_"
           "9OperationERN4llvm15SmallVectorImplINS_5ValueEEEPNS4_IS2_EE",
           LogicalResult, mlir::OpBuilder* builder, Operation* op,
           llvm::SmallVectorImpl<mlir::Value>& results,
           llvm::SmallVectorImpl<Operation*>* constants) {
  const auto run = [&] {
    return MlirTryFold()(builder, op, results, constants);
  };
  return hooks != nullptr ? hooks->FoldToValues(op, results, run) : run();
}

CANON_HOOK(ApplyGreedily,
           "_ZN4mlir21applyPatternsGreedilyERNS_6RegionERKNS_"
           "23FrozenRewritePatternSetENS_19GreedyRewriteConfigEPb",
           LogicalResult, mlir::Region& region, const Patterns& patterns,
           mlir::GreedyRewriteConfig config, bool* changed) {
  return RunDriver(Driver::kGreedy, patterns, [&] {
    return MlirApplyGreedily()(region, patterns, config, changed);
  });
}

CANON_HOOK(
    ApplyGreedilyToOps,
    "_ZN4mlir23applyOpPatternsGreedilyEN4llvm8ArrayRefIPNS_9OperationEEERKNS_"
    "23FrozenRewritePatternSetENS_19GreedyRewriteConfigEPbS9_",
    LogicalResult, llvm::ArrayRef<Operation*> ops, const Patterns& patterns,
    mlir::GreedyRewriteConfig config, bool* changed, bool* all_erased) {
  return RunDriver(Driver::kGreedy, patterns, [&] {
    return MlirApplyGreedilyToOps()(ops, patterns, config, changed, all_erased);
  });
}

CANON_HOOK(WalkAndApply,
           "_ZN4mlir20walkAndApplyPatternsEPNS_9OperationERKNS_"
           "23FrozenRewritePatternSetEPNS_12RewriterBase8ListenerE",
           void, Operation* op, const Patterns& patterns,
           mlir::RewriterBase::Listener* listener) {
  (void)RunDriver(Driver::kWalk, patterns, [&] {
    MlirWalkAndApply()(op, patterns, listener);
    return mlir::success();
  });
}

CANON_HOOK(IsTriviallyDead, "_ZN4mlir17isOpTriviallyDeadEPNS_9OperationE", bool,
           Operation* op) {
  return MlirIsTriviallyDead()(op) &&
         (hooks == nullptr || hooks->ConfirmDead(op));
}

CANON_HOOK(InsertKnownConstant,
           "_ZN4mlir15OperationFolder19insertKnownConstantEPNS_9OperationENS_"
           "9AttributeE",
           bool, mlir::OperationFolder* folder, Operation* op,
           mlir::Attribute value) {
  const auto run = [&] { return MlirInsertKnownConstant()(folder, op, value); };
  return hooks != nullptr ? hooks->UnifyConstant(op, run) : run();
}

CANON_HOOK(Simplify,
           "_ZN4mlir15simplifyRegionsERNS_"
           "12RewriterBaseEN4llvm15MutableArrayRefINS_6RegionEEEb",
           LogicalResult, mlir::RewriterBase& rewriter,
           llvm::MutableArrayRef<mlir::Region> regions, bool merge_blocks) {
  return SimplifyRegions(
      rewriter, regions, /*only_unreachable_blocks=*/false,
      [&] { return MlirSimplify()(rewriter, regions, merge_blocks); });
}

CANON_HOOK(EraseUnreachable,
           "_ZN4mlir22eraseUnreachableBlocksERNS_"
           "12RewriterBaseEN4llvm15MutableArrayRefINS_6RegionEEE",
           LogicalResult, mlir::RewriterBase& rewriter,
           llvm::MutableArrayRef<mlir::Region> regions) {
  return SimplifyRegions(
      rewriter, regions, /*only_unreachable_blocks=*/true,
      [&] { return MlirEraseUnreachable()(rewriter, regions); });
}

CANON_HOOK(ApplyPartialConversionToOps,
           "_ZN4mlir22applyPartialConversionEN4llvm8ArrayRefIPNS_9OperationEEE"
           "RKNS_16ConversionTargetERKNS_23FrozenRewritePatternSetENS_"
           "16ConversionConfigE",
           LogicalResult, llvm::ArrayRef<Operation*> ops,
           const mlir::ConversionTarget& target, const Patterns& patterns,
           mlir::ConversionConfig config) {
  return RunDriver(DriverFor(config), patterns, [&] {
    return MlirApplyPartialConversionToOps()(ops, target, patterns, config);
  });
}

// MLIR's overloads for one op call those for several. So do ours, lest a
// conversion be reported twice.
CANON_HOOK(ApplyPartialConversion,
           "_ZN4mlir22applyPartialConversionEPNS_9OperationE"
           "RKNS_16ConversionTargetERKNS_23FrozenRewritePatternSetENS_"
           "16ConversionConfigE",
           LogicalResult, Operation* op, const mlir::ConversionTarget& target,
           const Patterns& patterns, mlir::ConversionConfig config) {
  return ApplyPartialConversionToOps(op, target, patterns, config);
}

CANON_HOOK(ApplyFullConversionToOps,
           "_ZN4mlir19applyFullConversionEN4llvm8ArrayRefIPNS_9OperationEEE"
           "RKNS_16ConversionTargetERKNS_23FrozenRewritePatternSetENS_"
           "16ConversionConfigE",
           LogicalResult, llvm::ArrayRef<Operation*> ops,
           const mlir::ConversionTarget& target, const Patterns& patterns,
           mlir::ConversionConfig config) {
  return RunDriver(DriverFor(config), patterns, [&] {
    return MlirApplyFullConversionToOps()(ops, target, patterns, config);
  });
}

CANON_HOOK(ApplyFullConversion,
           "_ZN4mlir19applyFullConversionEPNS_9OperationE"
           "RKNS_16ConversionTargetERKNS_23FrozenRewritePatternSetENS_"
           "16ConversionConfigE",
           LogicalResult, Operation* op, const mlir::ConversionTarget& target,
           const Patterns& patterns, mlir::ConversionConfig config) {
  return ApplyFullConversionToOps(op, target, patterns, config);
}

CANON_HOOK(ApplyAnalysisConversionToOps,
           "_ZN4mlir23applyAnalysisConversionEN4llvm8ArrayRefIPNS_9OperationEEE"
           "RNS_16ConversionTargetERKNS_23FrozenRewritePatternSetENS_"
           "16ConversionConfigE",
           LogicalResult, llvm::ArrayRef<Operation*> ops,
           const mlir::ConversionTarget& target, const Patterns& patterns,
           mlir::ConversionConfig config) {
  return RunDriver(Driver::kAnalysisConversion, patterns, [&] {
    return MlirApplyAnalysisConversionToOps()(ops, target, patterns, config);
  });
}

CANON_HOOK(ApplyAnalysisConversion,
           "_ZN4mlir23applyAnalysisConversionEPNS_9OperationE"
           "RNS_16ConversionTargetERKNS_23FrozenRewritePatternSetENS_"
           "16ConversionConfigE",
           LogicalResult, Operation* op, const mlir::ConversionTarget& target,
           const Patterns& patterns, mlir::ConversionConfig config) {
  return ApplyAnalysisConversionToOps(op, target, patterns, config);
}

CANON_HOOK(RunConversionPattern,
           "_ZNK4mlir17ConversionPattern15matchAndRewriteEPNS_9OperationERNS_"
           "15PatternRewriterE",
           LogicalResult, const mlir::ConversionPattern* pattern, Operation* op,
           mlir::PatternRewriter& rewriter) {
  if (hooks != nullptr) hooks->OnTypeConverter(pattern->getTypeConverter());
  return MlirRunConversionPattern()(pattern, op, rewriter);
}

CANON_HOOK(ReplaceWithValues,
           "_ZN4mlir25ConversionPatternRewriter9replaceOpEPNS_9OperationENS_"
           "10ValueRangeE",
           void, mlir::ConversionPatternRewriter* rewriter, Operation* op,
           mlir::ValueRange values) {
  if (hooks != nullptr) hooks->OnConversionReplace(op, values);
  MlirReplaceWithValues()(rewriter, op, values);
}

// MLIR's definition calls the overload above too.
CANON_HOOK(ReplaceWithOp,
           "_ZN4mlir25ConversionPatternRewriter9replaceOpEPNS_9OperationES2_",
           void, mlir::ConversionPatternRewriter* rewriter, Operation* op,
           Operation* replacement) {
  ReplaceWithValues(rewriter, op, replacement->getResults());
}

CANON_HOOK(ReplaceWithRanges,
           "_ZN4mlir25ConversionPatternRewriter21replaceOpWithMultipleEPNS_"
           "9OperationEON4llvm11SmallVectorINS4_INS_5ValueELj6EEELj1EEE",
           void, mlir::ConversionPatternRewriter* rewriter, Operation* op,
           llvm::SmallVector<llvm::SmallVector<mlir::Value>>&& ranges) {
  if (hooks != nullptr) {
    llvm::SmallVector<mlir::Value> values;
    for (const auto& range : ranges) values.append(range);
    hooks->OnConversionReplace(op, values);
  }
  MlirReplaceWithRanges()(rewriter, op, std::move(ranges));
}

CANON_HOOK(EraseOp,
           "_ZN4mlir25ConversionPatternRewriter7eraseOpEPNS_9OperationE", void,
           mlir::ConversionPatternRewriter* rewriter, Operation* op) {
  if (hooks != nullptr) hooks->OnConversionErase(op);
  MlirEraseOp()(rewriter, op);
}

CANON_HOOK(EraseBlock,
           "_ZN4mlir25ConversionPatternRewriter10eraseBlockEPNS_5BlockE", void,
           mlir::ConversionPatternRewriter* rewriter, mlir::Block* block) {
  if (hooks != nullptr) {
    for (Operation& op : *block) hooks->OnConversionErase(&op);
  }
  MlirEraseBlock()(rewriter, block);
}

CANON_HOOK(FinalizeModification,
           "_ZN4mlir25ConversionPatternRewriter22finalizeOpModificationEPNS_"
           "9OperationE",
           void, mlir::ConversionPatternRewriter* rewriter, Operation* op) {
  MlirFinalizeModification()(rewriter, op);
  if (hooks != nullptr) hooks->OnConversionModify(op);
}

// If `rewriter` is a conversion's, this makes sure that virtual calls on it
// reach the hooks above.
static LogicalResult WithHookedMethods(mlir::PatternRewriter& rewriter,
                                       Hooks::Run run) {
  using Base = mlir::RewriterBase;
  if (!RewriterTable::Calls(rewriter, &Base::eraseOp, MlirEraseOp()))
    return run();
  static const RewriterTable& table = *[&] {
    auto* hooked = new RewriterTable(rewriter);
    hooked->Replace<void (Base::*)(Operation*, mlir::ValueRange)>(
        &Base::replaceOp, &ReplaceWithValues);
    hooked->Replace<void (Base::*)(Operation*, Operation*)>(&Base::replaceOp,
                                                            &ReplaceWithOp);
    hooked->Replace(&Base::eraseOp, &EraseOp);
    hooked->Replace(&Base::eraseBlock, &EraseBlock);
    hooked->Replace(&Base::finalizeOpModification, &FinalizeModification);
    return hooked;
  }();
  return table.Lend(rewriter, run);
}

CANON_HOOK(MatchAndRewrite,
           "_ZN4mlir17PatternApplicator15matchAndRewriteEPNS_9OperationERNS_"
           "15PatternRewriterEN4llvm12function_refIFbRKNS_7PatternEEEENS6_"
           "IFvS9_EEENS6_IFNS5_13LogicalResultES9_EEE",
           LogicalResult, mlir::PatternApplicator* applicator, Operation* op,
           mlir::PatternRewriter& rewriter,
           llvm::function_ref<bool(const mlir::Pattern&)> can_apply,
           llvm::function_ref<void(const mlir::Pattern&)> on_failure,
           llvm::function_ref<LogicalResult(const mlir::Pattern&)> on_success) {
  const auto run = [&](const Hooks::MatchCallbacks& with) {
    return MlirMatchAndRewrite()(applicator, op, rewriter, with.can_apply,
                                 with.on_failure, with.on_success);
  };
  const Hooks::MatchCallbacks callbacks = {can_apply, on_failure, on_success};
  if (hooks == nullptr) return run(callbacks);
  return WithHookedMethods(rewriter, [&] {
    return hooks->MatchAndRewrite(op, rewriter, callbacks, run);
  });
}

CANON_HOOK(
    ParseText,
    "_ZN4mlir18parseAsmSourceFileERKN4llvm9SourceMgrEPNS_5BlockERKNS_"
    "12ParserConfigEPNS_14AsmParserStateEPNS_28AsmParserCodeCompleteContextE",
    LogicalResult, const llvm::SourceMgr& buffers, mlir::Block* block,
    const mlir::ParserConfig& config, mlir::AsmParserState* state,
    mlir::AsmParserCodeCompleteContext* completion) {
  const auto run = [&](mlir::AsmParserState* kept) {
    return MlirParseText()(buffers, block, config, kept, completion);
  };
  return hooks != nullptr && state == nullptr ? hooks->Parse(buffers, run)
                                              : run(state);
}

CANON_HOOK(RunPassManager, "_ZN4mlir11PassManager3runEPNS_9OperationE",
           LogicalResult, mlir::PassManager* manager, Operation* op) {
  const auto run = [&] { return MlirRunPassManager()(manager, op); };
  return hooks != nullptr ? hooks->RunPassManager(*manager, op, run) : run();
}

CANON_HOOK(RegisterActionHandler,
           "_ZN4mlir11MLIRContext21registerActionHandlerESt8functionIFvN4llvm"
           "12function_refIFvvEEERKNS_7tracing6ActionEEE",
           void, mlir::MLIRContext* context,
           mlir::MLIRContext::HandlerTy handler) {
  if (hooks != nullptr) hooks->OnActionHandler(handler);
  MlirRegisterActionHandler()(context, std::move(handler));
}

}  // namespace interposed
// NOLINTEND(misc-use-internal-linkage)

ScopedHooks::ScopedHooks(Hooks* own) : previous_(std::exchange(hooks, own)) {}

ScopedHooks::~ScopedHooks() { hooks = previous_; }

}  // namespace canon
