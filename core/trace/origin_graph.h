// The origin graph of a run: which input ops each op stands for.
//
// Origins are never copied. A step adds a node that points at what the ops it
// combined stood for until then, so the graph grows with the steps and not with
// the origins. These functions work on the stored form and need no IR.

#ifndef CANON_CORE_TRACE_ORIGIN_GRAPH_H_
#define CANON_CORE_TRACE_ORIGIN_GRAPH_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/rewrite/op_ids.h"
#include "core/trace/record.pb.h"
#include "core/trace/run_reader.h"
#include "llvm/ADT/ArrayRef.h"

namespace canon {

// This limits the origins in a fusion, and the parts of a fused location.
inline constexpr size_t kMaxFusedOrigins = 100;

// This refers to an input op or a node. See record.proto for the encoding.
using Ref = uint32_t;

constexpr Ref InputRef(OpId op) { return op * 2; }
constexpr Ref NodeRef(size_t node) { return static_cast<Ref>(node * 2 + 1); }
constexpr bool IsNode(Ref ref) { return ref % 2 == 1; }
constexpr int IndexOf(Ref ref) { return static_cast<int>(ref / 2); }

struct Edge {
  Ref parent = 0;
  v1::Reason reason = v1::REASON_KEPT;
};

struct Origin {
  OpId op = 0;
  uint32_t step = 0;
  v1::Reason reason = v1::REASON_KEPT;
  bool inferred = false;  // See v1::Origin.
};

struct Origins {
  // The origin that the op descends from comes first, and the others follow by
  // id.
  std::vector<Origin> list;
  // These are the steps of the nodes on the way, in order.
  std::vector<uint32_t> steps;
  bool truncated = false;
};

// Returns what `op` stands for now.
inline Ref HeadOf(const record::Op& entry, OpId op) {
  return entry.is_input() && entry.head() == 0 ? InputRef(op) : entry.head();
}
inline Ref HeadOf(const record::Run& run, OpId op) {
  return HeadOf(OpAt(run, op), op);
}

// Adds a node. Parents that were dead from the start are left out, unless there
// are no others.
Ref AddNode(record::Run& run, uint32_t step, llvm::ArrayRef<Edge> edges);

// Returns the first origin of `op`. This function and the next take constant
// time.
OpId FirstOriginOf(const RunReader& run, OpId op);

bool HasSeveralOrigins(const RunReader& run, OpId op);

// With a `limit` it takes time in proportion to that, whatever the graph is.
Origins OriginsOf(const RunReader& run, OpId op, size_t limit = SIZE_MAX);

// Returns the origin that following first parents from `ref` leads to.
Origin FirstOrigin(const RunReader& run, Ref ref);

// Returns whether an edge of `step` with `reason` was inferred, and not
// recorded.
bool IsInferred(const RunReader& run, uint32_t step, v1::Reason reason);
// `is_pass` says whether the step is a pass's own.
bool IsInferred(v1::Reason reason, bool is_pass);

// Returns whether `reason` brings in another op, as opposed to continuing the
// same one.
bool Joins(v1::Reason reason);

}  // namespace canon

#endif  // CANON_CORE_TRACE_ORIGIN_GRAPH_H_
