add_library(centerburst_core STATIC
  backend.cpp
  box.cpp
  config_node.cpp
  error.cpp
  flight.cpp
  fourier.cpp
  gather.cpp
  json.cpp
  linear_map.cpp
  names.cpp
  options.cpp
  parallel.cpp
  program.cpp
  ranks.cpp
  sample_type.cpp
  thread_pool.cpp
  timing.cpp)
target_link_libraries(centerburst_core PUBLIC centerburst_settings fmt::fmt Threads::Threads)
