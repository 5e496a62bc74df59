// Makes the index of a stored run, from a record of any format.

#ifndef CANON_CORE_INDEX_INDEXER_H_
#define CANON_CORE_INDEX_INDEXER_H_

#include "absl/status/statusor.h"
#include "core/index/page_writer.h"
#include "core/trace/record.pb.h"

namespace canon {

// It reads the record as a stream, and keeps a few numbers for each op and
// step. Fails with DATA_LOSS if the record is damaged.
absl::StatusOr<Pages> BuildIndex(const record::PackedRun& packed);

}  // namespace canon

#endif  // CANON_CORE_INDEX_INDEXER_H_
