// How a client and its local server find each other.

#ifndef CANON_PROTO_TRANSPORT_LOCAL_SERVER_H_
#define CANON_PROTO_TRANSPORT_LOCAL_SERVER_H_

namespace canon {

// With this flag the server serves one connection, keeps its runs in memory,
// and ends when its standard input does.
inline constexpr char kLocalServerFlag[] = "--local";

// The server gets that connection as this descriptor.
inline constexpr int kLocalConnection = 3;

// As the first argument, this makes canond the plain opt tool of its compiler.
inline constexpr char kRunToolFlag[] = "--run-tool";

}  // namespace canon

#endif  // CANON_PROTO_TRANSPORT_LOCAL_SERVER_H_
