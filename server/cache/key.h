// What the cache files an answer under.

#ifndef CANON_SERVER_CACHE_KEY_H_
#define CANON_SERVER_CACHE_KEY_H_

#include <string>

#include "canon/v1/canonicalize.pb.h"

namespace canon {

// Tells this program's code from any other's: the build ids of the program and
// of each library that it has loaded, be it MLIR, a plugin or the libm that
// constants are folded with.
std::string CodeIdentity();

// A BLAKE3 digest of `identity` and of every field of `request` but its labels,
// its wish to bypass the cache, and its name if it runs anonymously.
std::string CacheKey(const std::string& identity,
                     const v1::CanonicalizeRequest& request, bool anonymous);

}  // namespace canon

#endif  // CANON_SERVER_CACHE_KEY_H_
