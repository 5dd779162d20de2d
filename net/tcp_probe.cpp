#include "net/tcp_probe.h"

#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <memory>

namespace wattshed {
namespace {

using Clock = std::chrono::steady_clock;
using Resolved = std::unique_ptr<addrinfo, decltype(&freeaddrinfo)>;

Resolved resolve(const Address& address) {
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  hints.ai_flags = AI_NUMERICSERV;
  addrinfo* found = nullptr;
  if (getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &hints, &found) != 0) found = nullptr;
  return {found, freeaddrinfo};
}

/// A host that has both kinds of address more often listens on IPv4 alone than on IPv6 alone.
const addrinfo* preferred(const addrinfo* first) {
  for (const addrinfo* each = first; each != nullptr; each = each->ai_next) {
    if (each->ai_family == AF_INET) return each;
  }
  return first;
}

Handshake::Result resultOf(int error) {
  if (error == 0) return Handshake::Result::Answered;
  return error == ECONNREFUSED ? Handshake::Result::Refused : Handshake::Result::Silent;
}

Handshake finish(int socket, Clock::time_point start) {
  int error = 0;
  socklen_t size = sizeof error;
  getsockopt(socket, SOL_SOCKET, SO_ERROR, &error, &size);
  Handshake handshake{resultOf(error), Clock::now() - start};
  // The kernel's own figure leaves out our wait for a core, and a first packet that was lost.
  tcp_info info{};
  size = sizeof info;
  if (getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &size) == 0 && info.tcpi_rtt > 0) {
    handshake.roundTrip =
        std::min<std::chrono::duration<double>>(handshake.roundTrip, std::chrono::microseconds(info.tcpi_rtt));
  }
  return handshake;
}

}  // namespace

std::vector<Handshake> timeHandshakes(std::span<const Address> addresses, std::chrono::duration<double> timeout) {
  std::vector<Resolved> hosts;
  std::ranges::transform(addresses, std::back_inserter(hosts), resolve);
  std::vector<Handshake> handshakes(addresses.size());
  std::vector<pollfd> waiting(addresses.size(), {-1, POLLOUT, 0});
  std::vector<Clock::time_point> starts(addresses.size());
  const auto hangUp = [](pollfd& entry) {
    if (entry.fd >= 0) close(entry.fd);
    entry.fd = -1;
  };
  for (std::size_t i = 0; i < hosts.size(); ++i) {
    if (!hosts[i]) {
      handshakes[i].result = Handshake::Result::UnknownHost;
      continue;
    }
    const addrinfo& host = *preferred(hosts[i].get());
    waiting[i].fd = socket(host.ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    starts[i] = Clock::now();
    if (waiting[i].fd >= 0 && connect(waiting[i].fd, host.ai_addr, host.ai_addrlen) != 0 && errno != EINPROGRESS) {
      handshakes[i].result = resultOf(errno);
      hangUp(waiting[i]);
    }
  }
  const auto deadline = Clock::now() + timeout;
  while (Clock::now() < deadline && std::ranges::any_of(waiting, [](const pollfd& entry) { return entry.fd >= 0; })) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
    if (poll(waiting.data(), waiting.size(), std::max(0, static_cast<int>(left))) <= 0) continue;
    for (std::size_t i = 0; i < waiting.size(); ++i) {
      if (waiting[i].revents == 0) continue;
      handshakes[i] = finish(waiting[i].fd, starts[i]);
      hangUp(waiting[i]);
    }
  }
  std::ranges::for_each(waiting, hangUp);
  return handshakes;
}

}  // namespace wattshed
