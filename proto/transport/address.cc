#include "proto/transport/address.h"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <cerrno>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "support/descriptor.h"

namespace canon {
namespace {

constexpr size_t kMaxPathBytes = sizeof(sockaddr_un::sun_path) - 1;

}  // namespace

absl::StatusOr<Address> Address::Parse(absl::string_view text) {
  const auto malformed = [text] {
    return absl::InvalidArgumentError(absl::StrCat(
        "'", text, "' is not an address; write unix:PATH or HOST:PORT"));
  };
  Address address;
  if (absl::string_view path = text; absl::ConsumePrefix(&path, "unix:")) {
    if (absl::StartsWith(path, "///")) path.remove_prefix(2);  // It was a URI.
    if (path.empty()) return malformed();
    if (path.size() > kMaxPathBytes) {
      return absl::InvalidArgumentError(
          absl::StrFormat("the socket path %s is longer than the %d bytes that "
                          "the system allows",
                          path, kMaxPathBytes));
    }
    address.path = std::string(path);
    return address;
  }
  const size_t colon = text.rfind(':');
  if (colon == absl::string_view::npos || colon == 0 ||
      !absl::SimpleAtoi(text.substr(colon + 1), &address.port) ||
      address.port < 0 || address.port > 65535) {
    return malformed();
  }
  address.host = std::string(text.substr(0, colon));
  // A URL or a list would otherwise pass for the name of a host.
  const bool is_bracketed =
      address.host.starts_with('[') && address.host.ends_with(']');
  if (address.host.find_first_of(is_bracketed ? ",;/@ " : ",;/@ :[]") !=
      std::string::npos) {
    return malformed();
  }
  return address;
}

bool Address::IsOnThisMachine() const {
  if (is_unix() || host == "localhost" || host == "[::1]") return true;
  in_addr ip = {};
  return inet_pton(AF_INET, host.c_str(), &ip) == 1 &&
         ntohl(ip.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

std::string Address::ToString() const {
  return is_unix() ? absl::StrCat("unix:", path)
                   : absl::StrCat(host, ":", port);
}

std::string Address::ToGrpcTarget() const {
  if (!is_unix()) return ToString();
  std::string target = "unix:";
  for (const unsigned char c : path) {
    if (absl::ascii_isalnum(c) || c == '/' || c == '.' || c == '-') {
      target += static_cast<char>(c);
    } else {
      absl::StrAppendFormat(&target, "%%%02X", c);
    }
  }
  return target;
}

Descriptor ConnectToUnixSocket(const std::string& path) {
  sockaddr_un peer = {.sun_family = AF_UNIX, .sun_path = {}};
  path.copy(peer.sun_path, kMaxPathBytes);
  Descriptor connection(
      socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (connection.is_open() &&
      connect(connection.get(), reinterpret_cast<sockaddr*>(&peer),
              sizeof(peer)) != 0)
    return Descriptor();
  return connection;
}

bool IsListening(const std::string& path) {
  return ConnectToUnixSocket(path).is_open() || errno == EAGAIN;
}

}  // namespace canon
