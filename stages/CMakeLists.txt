add_library(centerburst_stages STATIC
  apodization.cpp
  crop.cpp
  dc_removal.cpp
  fft.cpp
  phase_correction.cpp
  reference_dft.cpp
  registry.cpp
  windows.cpp
  zpd.cpp)
target_link_libraries(centerburst_stages PUBLIC centerburst_core Eigen3::Eigen)
