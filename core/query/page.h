// One page of a list, as trace_service.proto describes them. It is not
// thread-safe.

#ifndef CANON_CORE_QUERY_PAGE_H_
#define CANON_CORE_QUERY_PAGE_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/numbers.h"
#include "google/protobuf/message_lite.h"

namespace canon {

class Page {
 public:
  static constexpr size_t kMaxBytes = size_t{1} << 20;

  // Reads a request's `page_size` and `page_token`.
  template <typename Request>
  static absl::StatusOr<Page> Of(const Request& request) {
    constexpr int kDefaultItems = 1000;
    constexpr int kMaxItems = 10000;
    int64_t start = 0;
    if (request.page_size() < 0) {
      return absl::InvalidArgumentError("page_size must not be negative");
    }
    if (!request.page_token().empty() &&
        (!absl::SimpleAtoi(request.page_token(), &start) || start < 0)) {
      return absl::InvalidArgumentError("page_token is not from this server");
    }
    return Page(start,
                request.page_size() == 0
                    ? kDefaultItems
                    : std::min(request.page_size(), kMaxItems),
                kMaxBytes);
  }

  // Returns a page that holds as much as fits in a response.
  static Page Inline() { return {0, INT64_MAX, kMaxBytes}; }

  static Page Unlimited() { return {0, INT64_MAX, SIZE_MAX}; }

  // Returns the position of the page's first item, which is 0 on the first
  // page.
  int64_t start() const { return start_; }

  int64_t max_items() const { return max_items_; }

  // Returns whether the item at `position` still fits. If not, the page ends
  // before it.
  bool Admits(int64_t position) {
    if (items_ < max_items_ && bytes_ <= max_bytes_) return true;
    EndBefore(position);
    return false;
  }

  void EndBefore(int64_t position) {
    if (next_token_.empty()) next_token_ = std::to_string(position);
  }

  void Count(const google::protobuf::MessageLite& item) {
    ++items_;
    bytes_ += item.ByteSizeLong();
  }

  // Adds those of `items` that are on the page to `field`.
  template <typename Items, typename Field>
  void Fill(const Items& items, Field& field) {
    for (int64_t at = start_; at < std::ssize(items) && Admits(at); ++at)
      Count(*field.Add() = items[at]);
  }

  // The token is empty unless an item did not fit.
  const std::string& next_token() const { return next_token_; }

 private:
  Page(int64_t start, int64_t max_items, size_t max_bytes)
      : start_(start), max_items_(max_items), max_bytes_(max_bytes) {}

  int64_t start_;
  int64_t max_items_;
  size_t max_bytes_;
  int64_t items_ = 0;
  size_t bytes_ = 0;
  std::string next_token_;
};

}  // namespace canon

#endif  // CANON_CORE_QUERY_PAGE_H_
