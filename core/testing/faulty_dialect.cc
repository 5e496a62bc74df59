#include "core/testing/faulty_dialect.h"

#include <fcntl.h>
#include <semaphore.h>
#include <sys/socket.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <ctime>
#include <functional>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "canon/semantics.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/IR/ExtensibleDialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/SymbolTable.h"

namespace canon {
namespace {

using Attributes = llvm::ArrayRef<mlir::Attribute>;
using Folded = llvm::SmallVectorImpl<mlir::OpFoldResult>;
using ::mlir::LogicalResult;
using ::mlir::Operation;
using ::mlir::PatternRewriter;

// Keeps the compiler from seeing that a loop or a recursion has no end.
volatile bool forever = true;

LogicalResult Crash(Operation*) { return mlir::failure(raise(SIGSEGV) != 0); }

LogicalResult Hang(Operation*) {
  while (forever) {
  }
  return mlir::failure();
}

LogicalResult Overflow(Operation* op) {
  if (forever) (void)Overflow(op);
  return mlir::success(forever);  // A read after the call keeps the frame.
}

LogicalResult Hog(Operation*) {
  static auto& hoard = *new std::vector<std::string>;
  while (forever) hoard.emplace_back(size_t{1} << 20, 'x');
  return mlir::failure();
}

// Runs `pause` only the first time that `op` is folded.
LogicalResult Rest(Operation* op, llvm::function_ref<void()> pause) {
  if (op->hasAttr("rested")) return mlir::failure();
  pause();
  op->setAttr("rested", mlir::UnitAttr::get(op->getContext()));
  return mlir::success();
}

std::chrono::milliseconds DurationOf(Operation* op) {
  return std::chrono::milliseconds(
      op->getAttrOfType<mlir::IntegerAttr>("ms").getInt());
}

LogicalResult Nap(Operation* op) {
  return Rest(op, [&] { std::this_thread::sleep_for(DurationOf(op)); });
}

LogicalResult Wait(Operation* op) {
  return Rest(op, [] {
    static sem_t woken;
    sem_init(&woken, /*pshared=*/0, /*value=*/0);
    std::signal(SIGURG, [](int) {
      std::signal(SIGURG, SIG_DFL);
      sem_post(&woken);
    });
    while (sem_wait(&woken) != 0) {
    }
  });
}

LogicalResult Labor(Operation* op) {
  return Rest(op, [&] {
    const std::clock_t end =
        std::clock() + DurationOf(op).count() * (CLOCKS_PER_SEC / 1000);
    while (std::clock() < end) {
    }
  });
}

LogicalResult Escape(Operation* op) {
  if (op->hasAttr("escaped")) return mlir::failure();
  const std::string path = op->getAttrOfType<mlir::StringAttr>("path").str();
  std::string ways;
  if (close(open(path.c_str(), O_RDONLY)) == 0) ways += "file ";
  if (close(socket(AF_UNIX, SOCK_STREAM, 0)) == 0) ways += "socket ";
  const pid_t child = fork();
  if (child == 0) _exit(0);
  if (child > 0) ways += "fork";
  op->setAttr("escaped", mlir::StringAttr::get(op->getContext(), ways));
  return mlir::success();
}

LogicalResult BreakUser(Operation* op, PatternRewriter& rewriter) {
  Operation* user = *op->user_begin();
  rewriter.modifyOpInPlace(user, [user] { user->setOperands({}); });
  rewriter.eraseOp(op);
  return mlir::success();
}

LogicalResult BreakType(Operation* op, PatternRewriter& rewriter) {
  const auto broken = mlir::RankedTensorType::get({-2}, rewriter.getF32Type());
  if (op->getResult(0).getType() == broken) return mlir::failure();
  rewriter.modifyOpInPlace(op, [&] { op->getResult(0).setType(broken); });
  return mlir::success();
}

LogicalResult Abort(Operation*, PatternRewriter&) {
  llvm::report_fatal_error("the pattern gave up");
}

LogicalResult CountDown(Operation* op, PatternRewriter& rewriter) {
  const int64_t n = op->getAttrOfType<mlir::IntegerAttr>("n").getInt();
  if (n == 0) return mlir::failure();
  rewriter.modifyOpInPlace(
      op, [&] { op->setAttr("n", rewriter.getI64IntegerAttr(n - 1)); });
  return mlir::success();
}

LogicalResult Peek(Operation* op, PatternRewriter& rewriter) {
  if (op->hasAttr("seen")) return mlir::failure();
  int64_t seen = 0;
  mlir::SymbolTable::lookupNearestSymbolFrom(
      op, op->getAttrOfType<mlir::StringAttr>("function"))
      ->walk([&](Operation*) { ++seen; });
  rewriter.modifyOpInPlace(
      op, [&] { op->setAttr("seen", rewriter.getI64IntegerAttr(seen)); });
  return mlir::success();
}

class Pattern final : public mlir::RewritePattern {
 public:
  using Rewrite = std::function<LogicalResult(Operation*, PatternRewriter&)>;

  Pattern(mlir::MLIRContext* context, const std::string& op, const char* name,
          Rewrite rewrite)
      : RewritePattern("faulty." + op, /*benefit=*/1, context),
        rewrite_(std::move(rewrite)) {
    setDebugName(name);
  }

  LogicalResult matchAndRewrite(Operation* op,
                                PatternRewriter& rewriter) const override {
    return rewrite_(op, rewriter);
  }

 private:
  const Rewrite rewrite_;
};

Pattern::Rewrite Become(const std::string& name) {
  return [name](Operation* op, PatternRewriter& rewriter) {
    rewriter.replaceOp(
        op,
        rewriter.create(op->getLoc(), rewriter.getStringAttr("faulty." + name),
                        op->getOperands(), op->getResultTypes()));
    return mlir::success();
  };
}

struct FaultySemantics : SemanticsInterface {
  using SemanticsInterface::SemanticsInterface;

  std::optional<llvm::SmallVector<mlir::Value>> Expand(
      mlir::OpBuilder&, Operation* op, mlir::ValueRange) const override {
    if (op->hasAttr("crashes_checker")) (void)Crash(op);
    return std::nullopt;
  }
};

class FaultyDialect : public mlir::ExtensibleDialect {
 public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(FaultyDialect)

  static llvm::StringRef getDialectNamespace() { return "faulty"; }

  explicit FaultyDialect(mlir::MLIRContext* context)
      : ExtensibleDialect(getDialectNamespace(), context,
                          mlir::TypeID::get<FaultyDialect>()) {
    AddFolders();
    addInterfaces<FaultySemantics>();
    for (const char* name : {"break_ir", "break_type", "abort", "ping", "pong",
                             "count", "peek", "poison", "smudge"}) {
      AddOp(name, [](auto&) {});
    }
    AddOp("bad_parser", [](auto& op) {
      op.setParseFn([](mlir::OpAsmParser&, mlir::OperationState&) {
        return mlir::ParseResult(Crash(nullptr));
      });
    });
    AddOp("bad_printer", [](auto& op) {
      op.setPrintFn([](Operation* printed, mlir::OpAsmPrinter&,
                       llvm::StringRef) { (void)Crash(printed); });
    });
    AddOp("bad_verifier", [](auto& op) { op.setVerifyFn(Crash); });
    AddOp("stall", [](auto& op) { op.setVerifyFn(Hang); });
  }

  Operation* materializeConstant(mlir::OpBuilder& builder, mlir::Attribute,
                                 mlir::Type, mlir::Location location) override {
    return mlir::UnrealizedConversionCastOp::create(
        builder, location, builder.getI1Type(), mlir::ValueRange());
  }

  void getCanonicalizationPatterns(
      mlir::RewritePatternSet& patterns) const override {
    patterns.addWithLabel<Pattern>({"harmful"}, getContext(), "break_ir",
                                   "BreakUser", BreakUser);
    const auto add = [&](const char* op, const char* name,
                         const Pattern::Rewrite& rewrite) {
      patterns.add<Pattern>(getContext(), op, name, rewrite);
    };
    add("break_type", "BreakType", BreakType);
    add("abort", "Abort", Abort);
    add("ping", "Ping", Become("pong"));
    add("pong", "Pong", Become("ping"));
    add("count", "CountDown", CountDown);
    add("peek", "Peek", Peek);
    add("poison", "Poison", Become("bad_verifier"));
    add("smudge", "Smudge", Become("bad_printer"));
  }

 private:
  void AddFolders() {
    for (const char* name : {"wrong_value", "wrong_count"}) {
      AddOp(name, [](auto& op) {
        op.setFoldHookFn([](Operation* folding, Attributes, Folded& folded) {
          folded.push_back(folding->getOperand(0));
          return mlir::success();
        });
      });
    }
    AddOp("wrong_constant", [](auto& op) {
      op.setFoldHookFn([](Operation* folding, Attributes, Folded& folded) {
        folded.push_back(mlir::UnitAttr::get(folding->getContext()));
        return mlir::success();
      });
    });
    const auto fold_in_place = [this](const char* name,
                                      LogicalResult (*fold)(Operation*)) {
      AddOp(name, [fold](auto& op) {
        op.setFoldHookFn([fold](Operation* folding, Attributes, Folded&) {
          return fold(folding);
        });
      });
    };
    fold_in_place("spin", [](Operation*) { return mlir::success(); });
    fold_in_place("crash", Crash);
    fold_in_place("overflow", Overflow);
    fold_in_place("hang", Hang);
    fold_in_place("hog", Hog);
    fold_in_place("nap", Nap);
    fold_in_place("wait", Wait);
    fold_in_place("labor", Labor);
    fold_in_place("escape", Escape);
  }

  void AddOp(llvm::StringRef name,
             llvm::function_ref<void(mlir::DynamicOpDefinition&)> define) {
    const auto accept = [](Operation*) { return mlir::success(); };
    auto op = mlir::DynamicOpDefinition::get(name, this, accept, accept);
    define(*op);
    registerDynamicOp(std::move(op));
  }
};

}  // namespace

void RegisterFaultyDialect(mlir::DialectRegistry& registry) {
  registry.insert<FaultyDialect>();
}

}  // namespace canon
