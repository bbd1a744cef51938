# The readers of files.
target_sources(centerburst_datasets PRIVATE
  ../hdf5/attributes.cpp
  ../hdf5/conventions.cpp
  ../hdf5/sources.cpp
  agilent.cpp
  compound_document.cpp
  encoding.cpp
  envi.cpp
  input_file.cpp
  metadata.cpp
  npy.cpp
  open_cube.cpp
  opus.cpp
  raw_cube.cpp
  samples.cpp
  text.cpp)
target_link_libraries(centerburst_datasets PRIVATE centerburst_lzf)
