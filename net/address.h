// The parsers throw std::invalid_argument with the cause.
#pragma once

#include <string>
#include <string_view>

namespace wattshed {

struct Address {
  /// An IPv6 address has no brackets here.
  std::string host{};
  int port = 0;

  /// `host:port`, `[::1]:port`, or `:port` for every interface. Port 0 takes any free one.
  static Address parse(std::string_view text);
  std::string text() const;
};

struct Url {
  bool tls = false;
  Address address{};
  /// Empty, or starts with a slash.
  std::string path{};
  /// Without the question mark.
  std::string query{};

  static Url parse(std::string_view text);
  /// Without the query, which can hold a password.
  std::string text() const;
};

/// The host of `host`, `host:port`, `[::1]:port` or a URL.
std::string_view hostOf(std::string_view text);
/// By its spelling alone: `localhost`, 127.0.0.0/8 or ::1.
bool isLoopback(std::string_view host);

}  // namespace wattshed
