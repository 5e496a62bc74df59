// Canonicalizes any number of modules in bounded memory.
//
// A batch runs several streams, each on a connection of its own. A stream ends
// after a limited number of items, so that a proxy can spread the work over its
// replicas. With several addresses, the streams are divided among them. Items
// that a broken stream left unanswered are sent again, to the next address.

#ifndef CANON_CLIENT_BATCH_H_
#define CANON_CLIENT_BATCH_H_

#include <cstddef>
#include <functional>
#include <optional>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "canon/v1/batch.pb.h"
#include "client/client.h"

namespace canon {

// Describes a batch. Its functions are called from several threads at once.
struct Batch {
  using Item = v1::CanonicalizeBatchRequest;

  // Returns the client for a stream. `lost` is OK on the first call. On a later
  // call it is the error that ended the previous stream.
  std::function<absl::StatusOr<Client>(const absl::Status& lost)> connect;
  // Returns the next item, whose id must be unique. Once the items have run
  // out, it must keep returning nullopt.
  std::function<std::optional<Item>()> next;
  // Receives each item's result exactly once. An item's error fails that item
  // alone, but an error that this function returns ends the batch.
  std::function<absl::Status(const Item&,
                             absl::StatusOr<v1::CanonicalizeResponse>)>
      done;

  int streams = 4;
  // A stream waits once this many items or bytes are unanswered. It always has
  // room for one item, however large.
  size_t window_items = 8;
  size_t window_bytes = size_t{16} << 20;
  // The batch gives up on a server that has answered before once it has been
  // unreachable for this long.
  absl::Duration patience = absl::Seconds(15);
};

// Fails if the batch ended before every item had its result.
absl::Status RunBatch(const Batch& batch);

}  // namespace canon

#endif  // CANON_CLIENT_BATCH_H_
