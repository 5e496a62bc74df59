// A pass pipeline as a tree of plain values, and the parser for its text.

#ifndef CANON_CORE_PASSES_PIPELINE_H_
#define CANON_CORE_PASSES_PIPELINE_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/rewrite/options.h"

namespace canon {

inline constexpr char kCanonicalize[] = "canonicalize";

// A pass, or a nested pipeline that runs on each op of one name.
struct PipelineElement {
  bool is_canonicalize() const { return !is_nested && name == kCanonicalize; }

  std::string name;
  std::string options = {};
  bool is_nested = false;
  std::vector<PipelineElement> elements = {};
  // For canonicalize, this is what its `options` and the request's config mean.
  RewriteOptions rewrite = {};
};

struct Pipeline {
  PipelineElement root;
  // This says whether a pass finds the ops that it runs on by itself, as it
  // does when it is a flag of mlir-opt.
  bool nests_implicitly = false;
};

// Reads "OP(ELEMENT,...)", or a bare list of elements. It checks no names.
absl::StatusOr<Pipeline> ParsePipeline(const std::string& text);

// Returns the passes in `element`, in order. `Element` may be const.
template <typename Element>
std::vector<Element*> PassesOf(Element& element) {
  if (!element.is_nested) return {&element};
  std::vector<Element*> passes;
  for (Element& inner : element.elements) {
    const std::vector<Element*> more = PassesOf(inner);
    passes.insert(passes.end(), more.begin(), more.end());
  }
  return passes;
}

// Returns whether the pipeline has a pass other than canonicalize.
bool HasOtherPasses(const Pipeline& pipeline);

// Returns whether the output may depend on locations. A pass that is not known
// to ignore them may put them into strings and attributes.
bool MayReadLocations(const Pipeline& pipeline);

// Returns whether a pass may keep state in the process, as the lowering of
// cf.assert does with a counter.
bool MayKeepState(const Pipeline& pipeline);

// Returns whether a pass may load a dialect, or leave something in its context.
bool MayChangeContext(const Pipeline& pipeline);

// Returns whether each function goes through the whole pipeline in its turn.
bool RunsOnlyOnFunctions(const Pipeline& pipeline);

}  // namespace canon

#endif  // CANON_CORE_PASSES_PIPELINE_H_
