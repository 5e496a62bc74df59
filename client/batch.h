// Canonicalizes any number of modules in bounded memory.
//
// It runs several streams, each on a connection of its own and of limited
// length, so that a proxy can spread them over replicas. With several
// addresses, the streams are dealt out among them. What a broken stream left
// unanswered is sent again, to the next address.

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

// The functions are called from several threads at once.
struct Batch {
  using Item = v1::CanonicalizeBatchRequest;

  // Makes a stream's client. `lost` is OK the first time, and later says what
  // became of the last one.
  std::function<absl::StatusOr<Client>(const absl::Status& lost)> connect;
  // The next item, with an id of its own, or nothing from the end on.
  std::function<std::optional<Item>()> next;
  // Gets each item's result, once. An error ends the batch.
  std::function<absl::Status(const Item&,
                             absl::StatusOr<v1::CanonicalizeResponse>)>
      done;

  int streams = 4;
  // What one stream may have unanswered, though it always has room for one.
  size_t window_items = 8;
  size_t window_bytes = size_t{16} << 20;
  // How long a server that has answered before may be out of reach.
  absl::Duration patience = absl::Seconds(15);
};

// Fails if the batch ended before every item had its result.
absl::Status RunBatch(const Batch& batch);

}  // namespace canon

#endif  // CANON_CLIENT_BATCH_H_
