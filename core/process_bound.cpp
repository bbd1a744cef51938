#include "core/process_bound.hpp"

#include <pthread.h>

namespace centerburst {

Index process_generation() {
  // Only a child writes it, before it has a second thread.
  static Index generation = 0;
  [[maybe_unused]] static const int is_counted =
      pthread_atfork(nullptr, nullptr, [] { ++generation; });
  return generation;
}

}  // namespace centerburst
