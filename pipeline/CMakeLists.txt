# From a config to results in memory. Links no HDF5 and no file code.
add_library(centerburst_pipeline STATIC
  auto_rule.cpp
  backends.cpp
  batch_buffer.cpp
  config/config.cpp
  config/manual.cpp
  config/sections.cpp
  config/stage_list.cpp
  config/tree.cpp
  correlation/engine.cpp
  correlation/frames.cpp
  correlation/image.cpp
  correlation/registration.cpp
  correlation/template_match.cpp
  correlation/tracker.cpp
  geometry.cpp
  instrument.cpp
  job_plan.cpp
  memory_budget.cpp
  overlap.cpp
  plan.cpp
  reference.cpp
  study/length_sweep.cpp
  study/pass_study.cpp
  study/plot.cpp
  study/resident_run.cpp
  validator.cpp)
target_link_libraries(centerburst_pipeline
  PUBLIC centerburst_stages centerburst_kernels
  PRIVATE yaml-cpp::yaml-cpp)

# From file to file.
add_library(centerburst_job STATIC
  job/band_image.cpp
  job/compute_times.cpp
  job/job.cpp
  job/match.cpp
  job/opened_input.cpp
  job/output_contents.cpp
  job/resident_input.cpp
  job/stream.cpp
  job/summary.cpp
  job/tables.cpp
  job/task.cpp
  job/tiling.cpp)
target_link_libraries(centerburst_job PUBLIC centerburst_pipeline centerburst_datasets)
