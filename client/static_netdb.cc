// Replaces glibc's name lookups in the statically linked programs.
//
// Even in a static program, glibc's versions load the modules that
// /etc/nsswitch.conf names, and some of those, such as myhostname, crash there.
// The linker prefers the definitions below, so no caller can reach NSS, be it
// our code or gRPC's native resolver. Host names are looked up by c-ares, which
// reads /etc/hosts and asks DNS. Thread-safe.

#include <ares.h>
#include <arpa/inet.h>
#include <netdb.h>
#include <poll.h>
#include <pwd.h>

#include <array>
#include <cstdio>
#include <cstring>
#include <utility>
#include <vector>

namespace {

// The list that getaddrinfo returns is made of these.
struct Entry : addrinfo {
  sockaddr_storage address;
};

// Drives the channel's queries until each has an answer or has timed out.
void RunQueries(ares_channel channel) {
  for (timeval wait; ares_timeout(channel, nullptr, &wait) != nullptr;) {
    std::array<ares_socket_t, ARES_GETSOCK_MAXNUM> sockets = {};
    const unsigned bits = ares_getsock(channel, sockets.data(), sockets.size());
    std::vector<pollfd> watched;
    for (size_t i = 0; i < sockets.size(); ++i) {
      const auto events =
          static_cast<int16_t>((ARES_GETSOCK_READABLE(bits, i) ? POLLIN : 0) |
                               (ARES_GETSOCK_WRITABLE(bits, i) ? POLLOUT : 0));
      if (events != 0) watched.push_back({sockets[i], events, 0});
    }
    poll(watched.data(), watched.size(),
         static_cast<int>(wait.tv_sec * 1000 + wait.tv_usec / 1000 + 1));
    for (const pollfd& each : watched) {
      ares_process_fd(
          channel, (each.revents & ~POLLOUT) != 0 ? each.fd : ARES_SOCKET_BAD,
          (each.revents & POLLOUT) != 0 ? each.fd : ARES_SOCKET_BAD);
    }
    // Without a socket, this call handles the queries that have timed out.
    ares_process_fd(channel, ARES_SOCKET_BAD, ARES_SOCKET_BAD);
  }
}

// Copies c-ares's answer into the list whose head `list` points to.
void StoreAnswer(void* list, int status, int timeouts, ares_addrinfo* answer) {
  if (answer == nullptr) return;
  auto** tail = static_cast<addrinfo**>(list);
  for (const auto* node = answer->nodes; node; node = node->ai_next) {
    auto* entry = new Entry();
    std::memcpy(&entry->address, node->ai_addr, node->ai_addrlen);
    entry->ai_addr = reinterpret_cast<sockaddr*>(&entry->address);
    entry->ai_addrlen = node->ai_addrlen;
    entry->ai_family = node->ai_family;
    entry->ai_socktype = SOCK_STREAM;
    *std::exchange(tail, &entry->ai_next) = entry;
  }
  ares_freeaddrinfo(answer);
}

}  // namespace

// It serves a TCP client, so `service` must be a port number or null.
int getaddrinfo(const char* name, const char* service, const addrinfo* hints,
                addrinfo** list) {
  *list = nullptr;
  ares_channel channel = nullptr;
  if (name == nullptr || ares_init(&channel) != ARES_SUCCESS) return EAI_FAIL;
  const ares_addrinfo_hints wanted = {
      .ai_flags = ARES_AI_NUMERICSERV,
      .ai_family = hints == nullptr ? AF_UNSPEC : hints->ai_family,
      .ai_socktype = SOCK_STREAM,
      .ai_protocol = 0};
  ares_getaddrinfo(channel, name, service, &wanted, StoreAnswer,
                   static_cast<void*>(list));
  RunQueries(channel);
  ares_destroy(channel);
  return *list == nullptr ? EAI_NONAME : 0;
}

void freeaddrinfo(addrinfo* list) noexcept {
  while (list != nullptr) {
    delete static_cast<Entry*>(std::exchange(list, list->ai_next));
  }
}

// It serves libevent, which asks for the numbers of each IPv4 peer that it
// accepts, and exits if that fails.
int getnameinfo(const sockaddr* address, socklen_t address_size, char* host,
                socklen_t host_size, char* service, socklen_t service_size,
                int flags) {
  if (address->sa_family != AF_INET || (flags & NI_NAMEREQD) != 0)
    return EAI_FAIL;
  const auto* peer = reinterpret_cast<const sockaddr_in*>(address);
  if (host != nullptr && !inet_ntop(AF_INET, &peer->sin_addr, host, host_size))
    return EAI_OVERFLOW;
  if (service != nullptr)
    std::snprintf(service, service_size, "%d", ntohs(peer->sin_port));
  return 0;
}

// OpenSSL, c-ares, libevent and LLVM refer to the rest from code that the
// client never runs.

protoent* getprotobynumber(int) { return nullptr; }

hostent* gethostbyname(const char*) { return nullptr; }

servent* getservbyname(const char*, const char*) { return nullptr; }

int getservbyport_r(int, const char*, servent*, char*, size_t,
                    servent** found) {
  *found = nullptr;
  return 0;
}

int getpwnam_r(const char*, passwd*, char*, size_t, passwd** found) {
  *found = nullptr;
  return 0;
}

int getpwuid_r(uid_t, passwd*, char*, size_t, passwd** found) {
  *found = nullptr;
  return 0;
}
