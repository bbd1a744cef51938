add_library(centerburst_datasets STATIC)
centerburst_add_folders(centerburst_datasets . formats hdf5 outputs)
target_link_libraries(centerburst_datasets
  PUBLIC centerburst_pipeline
  PRIVATE hdf5::hdf5_hl hdf5::hdf5 centerburst_inflate centerburst_lzf centerburst_tiff)
