#include "core/passes/pipeline.h"

#include <functional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/ADT/StringSwitch.h"
#include "support/status_macros.h"

namespace canon {
namespace {

constexpr size_t kMaxPipelineBytes = size_t{64} << 10;
constexpr int kMaxDepth = 64;
constexpr char kNoComma[] = "expected ',' after parsing pipeline";

class Parser {
 public:
  explicit Parser(llvm::StringRef text) : rest_(text) {}

  absl::StatusOr<std::vector<PipelineElement>> ParseAll() {
    CANON_ASSIGN_OR_RETURN(std::vector<PipelineElement> elements,
                           ParseList(/*depth=*/0));
    if (rest_.ltrim().starts_with(")"))
      return Error(
          "encountered extra closing ')' creating unbalanced parentheses while "
          "parsing pipeline");
    if (!rest_.ltrim().empty()) return Error(kNoComma);
    return elements;
  }

 private:
  absl::StatusOr<std::vector<PipelineElement>> ParseList(int depth) {
    if (depth > kMaxDepth) return Error("the passes nest too deeply");
    std::vector<PipelineElement> elements;
    if (rest_.ltrim().starts_with(")")) return elements;
    do {
      rest_ = rest_.ltrim();
      const llvm::StringRef name =
          rest_.take_front(rest_.find_first_of("{}(), \t\r\n"));
      if (name.empty())
        return Error("'' does not refer to a registered pass or pass pipeline");
      rest_ = rest_.drop_front(name.size());
      PipelineElement& element =
          elements.emplace_back(PipelineElement{name.str()});
      if (Take("{")) {
        CANON_ASSIGN_OR_RETURN(element.options, ParseOptions());
      } else if (Take("(")) {
        element.is_nested = true;
        CANON_ASSIGN_OR_RETURN(element.elements, ParseList(depth + 1));
        if (!Take(")"))
          return Error(
              rest_.empty()
                  ? "encountered unbalanced parentheses while parsing pipeline"
                  : kNoComma);
      }
    } while (Take(","));
    return elements;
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
    return Error("missing closing '}' while processing pass options");
  }

  bool Take(llvm::StringRef token) {
    rest_ = rest_.ltrim();
    return rest_.consume_front(token);
  }

  // `what` is in MLIR's words, since lit tests look for those.
  absl::Status Error(const char* what) const {
    return absl::InvalidArgumentError(
        absl::StrCat("the pass pipeline is wrong",
                     rest_.empty() ? " at its end"
                                   : " at '" + rest_.take_front(40).str() + "'",
                     ": ", what));
  }

  llvm::StringRef rest_;
};

// This says what a pass is known to leave alone. Each level includes those
// before it.
enum class Leaves : uint8_t { kNothing, kLocations, kGlobals, kContext };

Leaves WhatItLeaves(const PipelineElement* pass) {
  if (llvm::StringRef(pass->options).contains("pipeline"))
    return Leaves::kNothing;
  return llvm::StringSwitch<Leaves>(pass->name)
      .Case(kCanonicalize, Leaves::kContext)
      .Case("cse", Leaves::kContext)
      .Case("loop-invariant-code-motion", Leaves::kContext)
      .Case("sccp", Leaves::kContext)
      .Case("symbol-dce", Leaves::kContext)
      .Case("inline", Leaves::kGlobals)
      // It counts the conflicts that it prints.
      .Case("one-shot-bufferize", Leaves::kLocations)
      .Default(Leaves::kNothing);
}

bool AllLeave(const Pipeline& pipeline, Leaves level) {
  return llvm::all_of(
      PassesOf(pipeline.root),
      [&](const PipelineElement* pass) { return WhatItLeaves(pass) >= level; });
}

}  // namespace

absl::StatusOr<Pipeline> ParsePipeline(const std::string& text) {
  if (text.size() > kMaxPipelineBytes) {
    return absl::InvalidArgumentError(absl::StrCat(
        "a pass pipeline may have at most ", kMaxPipelineBytes, " bytes"));
  }
  CANON_ASSIGN_OR_RETURN(std::vector<PipelineElement> elements,
                         Parser(text).ParseAll());
  if (elements.size() == 1 && elements.front().is_nested) {
    return Pipeline{.root = std::move(elements.front())};
  }
  return Pipeline{.root = {.name = "builtin.module",
                           .is_nested = true,
                           .elements = std::move(elements)},
                  .nests_implicitly = true};
}

bool HasOtherPasses(const Pipeline& pipeline) {
  return !llvm::all_of(PassesOf(pipeline.root),
                       std::mem_fn(&PipelineElement::is_canonicalize));
}

bool MayReadLocations(const Pipeline& pipeline) {
  return !AllLeave(pipeline, Leaves::kLocations);
}

bool MayKeepState(const Pipeline& pipeline) {
  return !AllLeave(pipeline, Leaves::kGlobals);
}

bool MayChangeContext(const Pipeline& pipeline) {
  return !AllLeave(pipeline, Leaves::kContext);
}

bool RunsOnlyOnFunctions(const Pipeline& pipeline) {
  const std::vector<PipelineElement>& nests = pipeline.root.elements;
  return !nests.empty() &&
         llvm::all_of(nests, [&](const PipelineElement& each) {
           return each.is_nested && each.name == nests.front().name &&
                  (each.name == "func.func" || each.name == "llvm.func");
         });
}

}  // namespace canon
