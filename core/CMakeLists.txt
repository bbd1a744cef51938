add_library(centerburst_core STATIC
  backend.cpp
  box.cpp
  config_node.cpp
  json.cpp
  names.cpp
  options.cpp
  parallel.cpp
  sample_type.cpp
  timing.cpp)
target_link_libraries(centerburst_core PUBLIC centerburst_settings fmt::fmt Threads::Threads)
