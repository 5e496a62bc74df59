// Converts the parts of a recorded run to messages of the API.

#ifndef CANON_CORE_QUERY_DESCRIBE_H_
#define CANON_CORE_QUERY_DESCRIBE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "canon/v1/trace.pb.h"
#include "core/rewrite/op_ids.h"
#include "core/trace/origin_graph.h"
#include "core/trace/record.pb.h"
#include "core/trace/record_access.h"

namespace canon {

v1::Op DescribeOp(const record::Run& run, OpId op);

v1::Origin DescribeOrigin(const record::Run& run, const Origin& origin);

// Leaves out the step's lists of ops.
v1::Step DescribeStepBriefly(const record::Run& run, int64_t number);

v1::Step DescribeStep(const record::Run& run, int64_t number);

// Returns the text that the run's input positions refer to.
const std::string& InputText(const record::Run& run);

// Sorts `ops`, which are in the output, by where they are in it.
void SortByOutput(const record::Run& run, std::vector<OpId>& ops);

// Returns the ids of the ops that satisfy `predicate`.
template <typename Predicate>
std::vector<OpId> FindOps(const record::Run& run, Predicate predicate) {
  std::vector<OpId> found;
  for (OpId op = 0; op < static_cast<OpId>(run.ops_size()); ++op) {
    if (predicate(op, OpAt(run, op))) found.push_back(op);
  }
  return found;
}

// Returns a request that stands by itself, even if the run had stand-ins.
v1::CanonicalizeRequest RequestOf(const record::Run& run);

}  // namespace canon

#endif  // CANON_CORE_QUERY_DESCRIBE_H_
