// Owns a file descriptor, or a negative number. It is not thread-safe.

#ifndef CANON_SUPPORT_DESCRIPTOR_H_
#define CANON_SUPPORT_DESCRIPTOR_H_

#include <unistd.h>

#include <utility>

namespace canon {

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept
      : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (is_open()) close(number_);
  }

  bool is_open() const { return number_ >= 0; }
  int get() const { return number_; }
  int Release() { return std::exchange(number_, -1); }

 private:
  int number_;
};

}  // namespace canon

#endif  // CANON_SUPPORT_DESCRIPTOR_H_
