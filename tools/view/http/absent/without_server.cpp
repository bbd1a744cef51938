// Takes the place of the folder above in a build without cpp-httplib.

#include "tools/view/server.hpp"

namespace centerburst::view {

void require_server() {
  fail(ErrorKind::config,
       "this build has no viewer, since it was made without cpp-httplib. Install "
       "libcpp-httplib-dev and build again, or use --report.");
}

void serve(Session& /*session*/, int /*port*/,
           const std::function<void(const Addresses&)>& /*on_listening*/,
           const std::atomic<bool>& /*stop*/) {
  require_server();
}

}  // namespace centerburst::view
