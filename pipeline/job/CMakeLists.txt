# From file to file.
add_library(centerburst_job STATIC
  band_image.cpp
  compute_times.cpp
  job.cpp
  match.cpp
  opened_input.cpp
  output_contents.cpp
  resident_input.cpp
  stream.cpp
  summary.cpp
  tables.cpp
  task.cpp
  tiling.cpp)
target_link_libraries(centerburst_job PUBLIC centerburst_pipeline centerburst_datasets)
