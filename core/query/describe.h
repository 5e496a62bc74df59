// Converts the parts of a recorded run to messages of the API.

#ifndef CANON_CORE_QUERY_DESCRIBE_H_
#define CANON_CORE_QUERY_DESCRIBE_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "canon/v1/trace.pb.h"
#include "core/rewrite/op_ids.h"
#include "core/trace/origin_graph.h"
#include "core/trace/run_reader.h"
#include "core/trace/snapshots.h"

namespace canon {

v1::Op DescribeOp(const RunReader& run, OpId op);

v1::Origin DescribeOrigin(const RunReader& run, const Origin& origin);

v1::Fusion DescribeFusion(const RunReader& run, OpId op);

// Leaves out the step's lists of ops.
v1::Step DescribeStepBriefly(const RunReader& run, int64_t number);

// Of the step's lists of ops, taken as one, it has at most `max_ops` from
// `first_op` on.
v1::Step DescribeStep(const RunReader& run, int64_t number,
                      const Snapshots& snapshots = {}, size_t first_op = 0,
                      size_t max_ops = SIZE_MAX);

// Sorts `ops`, which are in the output, by where they are in it.
void SortByOutput(const RunReader& run, std::vector<OpId>& ops);

}  // namespace canon

#endif  // CANON_CORE_QUERY_DESCRIBE_H_
