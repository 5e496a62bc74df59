#include "core/passes/stage.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "core/ir/input_name.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"
#include "support/status_macros.h"

namespace canon {
namespace {

constexpr size_t kMaxPipelineBytes = size_t{64} << 10;
constexpr int kMaxDepth = 64;

class Parser {
 public:
  explicit Parser(llvm::StringRef text) : rest_(text) {}

  absl::StatusOr<std::vector<Stage>> ParseAll() {
    CANON_ASSIGN_OR_RETURN(std::vector<Stage> stages, ParseList(/*depth=*/0));
    if (!rest_.ltrim().empty()) return Expected("','");
    return stages;
  }

 private:
  absl::StatusOr<std::vector<Stage>> ParseList(int depth) {
    if (depth > kMaxDepth) return Expected("less nesting");
    std::vector<Stage> stages;
    if (rest_.ltrim().starts_with(")")) return stages;
    do {
      rest_ = rest_.ltrim();
      const llvm::StringRef name =
          rest_.take_front(rest_.find_first_of("{}(), \t\r\n"));
      if (name.empty()) return Expected("the name of a pass or an op");
      rest_ = rest_.drop_front(name.size());
      Stage& stage = stages.emplace_back(Stage{name.str()});
      if (Take("{")) {
        CANON_ASSIGN_OR_RETURN(stage.options, ParseOptions());
      } else if (Take("(")) {
        stage.is_nest = true;
        CANON_ASSIGN_OR_RETURN(stage.stages, ParseList(depth + 1));
        if (!Take(")")) return Expected("',' or ')'");
      }
    } while (Take(","));
    return stages;
  }

  absl::StatusOr<std::string> ParseOptions() {
    int open = 1;
    for (size_t at = 0; at < rest_.size(); ++at) {
      if (rest_[at] == '{') ++open;
      if (rest_[at] == '}' && --open == 0) {
        return std::exchange(rest_, rest_.drop_front(at + 1))
            .take_front(at)
            .str();
      }
    }
    return Expected("a '}' to close the options");
  }

  bool Take(llvm::StringRef token) {
    rest_ = rest_.ltrim();
    return rest_.consume_front(token);
  }

  absl::Status Expected(const char* what) const {
    return absl::InvalidArgumentError(absl::StrCat(
        "the pass pipeline needs ", what,
        rest_.empty() ? " at its end"
                      : " at '" + rest_.take_front(40).str() + "'"));
  }

  llvm::StringRef rest_;
};

absl::Status Visit(Stage& stage,
                   llvm::function_ref<absl::Status(Stage&)> visit) {
  if (!stage.is_nest) return visit(stage);
  for (Stage& inner : stage.stages) CANON_RETURN_IF_ERROR(Visit(inner, visit));
  return absl::OkStatus();
}

bool IgnoresLocations(const Stage& pass) {
  static constexpr llvm::StringLiteral kKnown[] = {
      kCanonicalize,        "cse",  "inline",    "loop-invariant-code-motion",
      "one-shot-bufferize", "sccp", "symbol-dce"};
  return llvm::is_contained(kKnown, pass.name) &&
         !llvm::StringRef(pass.options).contains("pipeline");
}

}  // namespace

absl::Status Pipeline::ForEachPass(
    llvm::function_ref<absl::Status(Stage&)> visit) {
  return Visit(root, visit);
}

absl::StatusOr<Pipeline> ParsePipeline(const std::string& text) {
  if (text.size() > kMaxPipelineBytes) {
    return absl::InvalidArgumentError(absl::StrCat(
        "a pass pipeline may have at most ", kMaxPipelineBytes, " bytes"));
  }
  CANON_ASSIGN_OR_RETURN(std::vector<Stage> stages, Parser(text).ParseAll());
  if (stages.size() == 1 && stages.front().is_nest) {
    return Pipeline{.root = std::move(stages.front())};
  }
  return Pipeline{.root = {.name = "builtin.module",
                           .is_nest = true,
                           .stages = std::move(stages)},
                  .nests_implicitly = true};
}

bool UsesLocations(const v1::CanonicalizeRequest& request) {
  bool uses = EmitsLocations(request.output_options());
  if (uses || request.pass_pipeline().empty()) return uses;
  absl::StatusOr<Pipeline> pipeline = ParsePipeline(request.pass_pipeline());
  const auto note = [&](const Stage& pass) {
    uses |= !IgnoresLocations(pass);
    return absl::OkStatus();
  };
  return !pipeline.ok() || !pipeline->ForEachPass(note).ok() || uses;
}

}  // namespace canon
