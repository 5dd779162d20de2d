#pragma once

#include <chrono>
#include <cstdint>
#include <span>
#include <vector>

#include "net/address.h"

namespace wattshed {

struct Handshake {
  /// A refusal may come from the host or from a firewall on the way, so its time means nothing.
  enum class Result : std::uint8_t { Answered, Refused, Silent, UnknownHost };

  Result result = Result::Silent;
  /// Of one that was answered.
  std::chrono::duration<double> roundTrip{};
};

/// Times a TCP handshake with each address, all at once, and sends nothing. It needs no privilege.
std::vector<Handshake> timeHandshakes(std::span<const Address> addresses, std::chrono::duration<double> timeout);

}  // namespace wattshed
