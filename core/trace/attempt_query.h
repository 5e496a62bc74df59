// Says which attempts a replay is to list. It is a plain value.

#ifndef CANON_CORE_TRACE_ATTEMPT_QUERY_H_
#define CANON_CORE_TRACE_ATTEMPT_QUERY_H_

#include <cstdint>
#include <string>
#include <vector>

namespace canon {

struct AttemptQuery {
  std::vector<uint32_t> ops;  // These are the ids of input ops.
  std::string pattern;        // See v1::WhyNotRequest.
};

}  // namespace canon

#endif  // CANON_CORE_TRACE_ATTEMPT_QUERY_H_
