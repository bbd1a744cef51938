# What the public headers declare.
add_library(centerburst_library STATIC
  arrays.cpp
  execution.cpp
  fourier.cpp)
target_link_libraries(centerburst_library PUBLIC centerburst_pipeline)
