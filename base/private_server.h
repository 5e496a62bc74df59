// How a client and its private server find each other.

#ifndef CANON_BASE_PRIVATE_SERVER_H_
#define CANON_BASE_PRIVATE_SERVER_H_

namespace canon {

// The server then serves one connection, keeps its runs in memory, and ends
// when its standard input does.
inline constexpr char kPrivateServerFlag[] = "--private";

// The descriptor that the server gets that connection as.
inline constexpr int kPrivateConnection = 3;

}  // namespace canon

#endif  // CANON_BASE_PRIVATE_SERVER_H_
