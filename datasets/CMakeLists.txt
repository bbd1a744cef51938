add_library(centerburst_datasets STATIC
  file.cpp
  hdf5/array_file.cpp
  hdf5/chunk_filters.cpp
  hdf5/compression.cpp
  hdf5/library.cpp
  hdf5/lookup.cpp
  hdf5/reader.cpp
  outputs/contents.cpp
  outputs/csv_output.cpp
  outputs/envi_output.cpp
  outputs/hdf5_output.cpp
  outputs/output.cpp
  partial_file.cpp
  raw_array.cpp
  repeated_cube.cpp
  simulator/band.cpp
  simulator/check.cpp
  simulator/config_text.cpp
  simulator/contents.cpp
  simulator/detector.cpp
  simulator/fill.cpp
  simulator/instrument.cpp
  simulator/interferometer.cpp
  simulator/motion.cpp
  simulator/scene.cpp
  simulator/simulated_file.cpp
  simulator/simulation.cpp
  simulator/texture.cpp
  simulator/textured_scene.cpp
  simulator/thermal_scene.cpp
  simulator/truth_grid.cpp
  unpacked_cube.cpp)
target_link_libraries(centerburst_datasets
  PUBLIC centerburst_core
  PRIVATE hdf5::hdf5_hl hdf5::hdf5 centerburst_inflate)

add_subdirectory(formats)
