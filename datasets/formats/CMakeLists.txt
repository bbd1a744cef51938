# The readers of files.
target_sources(centerburst_datasets PRIVATE
  ../hdf5/attributes.cpp
  metadata.cpp
  text.cpp)
