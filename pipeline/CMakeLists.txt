# The engine. It links no HDF5 and no file code.
add_library(centerburst_pipeline STATIC)
centerburst_add_folders(centerburst_pipeline . checks config live motion paths survey)
target_link_libraries(centerburst_pipeline PUBLIC centerburst_stages PRIVATE centerburst_yaml)
