#pragma once

// cpp-httplib keeps and parses a request's headers before any handler can refuse it.

#include "core/index.hpp"

namespace centerburst::view {

/// Ends this process's connections on a port that have received more than so many bytes.
void cut_off_floods(int port, Index most_bytes);

/// For the threads that start from now on. The library reads a Range header with std::regex, which
/// recurses for each letter.
void enlarge_thread_stacks();

}  // namespace centerburst::view
