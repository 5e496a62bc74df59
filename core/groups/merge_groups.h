// The trace of a run that was made in groups of functions.
//
// Most traces are never read, so the groups' own are stored as they are, and
// are merged only for a reader.

#ifndef CANON_CORE_GROUPS_MERGE_GROUPS_H_
#define CANON_CORE_GROUPS_MERGE_GROUPS_H_

#include "core/parallel/merge_traces.h"
#include "core/trace/record.pb.h"

namespace canon {

// These convert the counts and spans of a group's trace, and not its run.
record::GroupTrace ToRecord(const FunctionTrace& layout);
FunctionTrace LayoutOf(const record::GroupTrace& group);

// Gives the ops of a group's `run` their lines in the module.
void ShiftLines(const record::GroupPlace& place, record::Run& run);

// `root` is the module's op, which has only its lines so far. Every group has
// the rest of it.
void CompleteRoot(const record::Run& group, StringTable& strings,
                  record::Op& root);

// Gives `run` the ops, steps and nodes that the serial path would have
// recorded. It does nothing to a run without groups.
void MergeGroups(record::Run& run);

}  // namespace canon

#endif  // CANON_CORE_GROUPS_MERGE_GROUPS_H_
