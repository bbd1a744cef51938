#include "tools/view/http/header_guards.hpp"

#include <netinet/in.h>
#include <pthread.h>
#include <sys/socket.h>

// Not the C library's header, whose tcp_info lacks the count of bytes.
#include <linux/tcp.h>

#include <cstdlib>
#include <filesystem>

namespace centerburst::view {

void cut_off_floods(int port, Index most_bytes) {
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", unreadable)) {
    const auto socket = static_cast<int>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
    sockaddr_in own{};
    tcp_info traffic{};
    socklen_t address_size = sizeof own;
    socklen_t traffic_size = sizeof traffic;
    if (getsockname(socket, reinterpret_cast<sockaddr*>(&own), &address_size) == 0 &&
        own.sin_family == AF_INET && ntohs(own.sin_port) == port &&
        getsockopt(socket, IPPROTO_TCP, TCP_INFO, &traffic, &traffic_size) == 0 &&
        static_cast<Index>(traffic.tcpi_bytes_received) > most_bytes) {
      // Without a reset, the sender would wait for room that never comes.
      const linger reset{.l_onoff = 1, .l_linger = 0};
      setsockopt(socket, SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
      shutdown(socket, SHUT_RDWR);
    }
  }
}

void enlarge_thread_stacks() {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 32 * mebibyte);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
}

}  // namespace centerburst::view
