// Computes the key that the cache files an answer under.

#ifndef CANON_SERVER_CACHE_KEY_H_
#define CANON_SERVER_CACHE_KEY_H_

#include <string>

#include "core/driver/job.h"
#include "core/groups/group.pb.h"

namespace canon {

// Returns a BLAKE3 digest of the code that runs `job` and of every field of its
// request, except the labels, the wish to bypass the cache, and the name of an
// anonymous job.
std::string CacheKey(const std::string& code_digest, const Job& job);

// The input of `job` is the group's text.
std::string CacheKey(const std::string& code_digest, const Job& job,
                     const record::Group& group);

}  // namespace canon

#endif  // CANON_SERVER_CACHE_KEY_H_
