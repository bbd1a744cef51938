# From file to file.
add_library(centerburst_job STATIC
  band_image.cpp
  campaign.cpp
  checkpoint.cpp
  compute_times.cpp
  destination.cpp
  file_list.cpp
  job.cpp
  lanes.cpp
  match.cpp
  opened_input.cpp
  output_contents.cpp
  prepared_job.cpp
  resident_input.cpp
  stream.cpp
  summary.cpp
  tables.cpp
  task.cpp
  tile_worker.cpp
  tiling.cpp)
target_link_libraries(centerburst_job PUBLIC centerburst_pipeline centerburst_datasets)
