#pragma once

#include <atomic>
#include <functional>
#include <string>

#include "tools/view/session.hpp"

namespace centerburst::view {

struct Addresses {
  /// With the token.
  std::string page;
  /// Leads there once, within a minute. Other users can read the command line that opens a browser.
  std::string ticket;
};

/// Refuses a build without cpp-httplib.
void require_server();

/// Serves the page on that port of 127.0.0.1, or on a free one for 0, until `stop` is set.
void serve(Session& session, int port, const std::function<void(const Addresses&)>& on_listening,
           const std::atomic<bool>& stop);

}  // namespace centerburst::view
