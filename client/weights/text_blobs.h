// Finds the blobs in a module's text, without parsing it.

#ifndef CANON_CLIENT_WEIGHTS_TEXT_BLOBS_H_
#define CANON_CLIENT_WEIGHTS_TEXT_BLOBS_H_

#include <string_view>
#include "client/weights/pieces.h"

namespace canon {

// A blob here is a string of hexadecimal digits that follows `dense<`, or a
// resource's key. Only MLIR's parser can tell whether it really is one.
Pieces ReplaceBlobsInText(std::string_view text, BlobReplacer replace);

}  // namespace canon

#endif  // CANON_CLIENT_WEIGHTS_TEXT_BLOBS_H_
