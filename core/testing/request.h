// Requests for tests.

#ifndef CANON_CORE_TESTING_REQUEST_H_
#define CANON_CORE_TESTING_REQUEST_H_

#include <string>

#include "canon/v1/canonicalize.pb.h"
#include "google/protobuf/text_format.h"
#include "gtest/gtest.h"

namespace canon {

// `fields` are the rest of the request, as a text proto.
inline v1::CanonicalizeRequest Request(const std::string& input,
                                       const std::string& fields = "") {
  v1::CanonicalizeRequest request;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(fields, &request));
  request.set_input(input);
  return request;
}

}  // namespace canon

#endif  // CANON_CORE_TESTING_REQUEST_H_
