# From a config to results in memory. Links no HDF5 and no file code.
add_library(centerburst_pipeline STATIC
  auto_rule.cpp
  backends.cpp
  batch_buffer.cpp
  config/config.cpp
  config/manual.cpp
  config/schema.cpp
  config/sections.cpp
  config/stage_list.cpp
  config/tree.cpp
  correlation/engine.cpp
  correlation/frames.cpp
  correlation/image.cpp
  correlation/registration.cpp
  correlation/template_match.cpp
  correlation/tracker.cpp
  cube_plan.cpp
  geometry.cpp
  instrument.cpp
  job_plan.cpp
  memory_budget.cpp
  overlap.cpp
  reference.cpp
  study/length_sweep.cpp
  study/pass_study.cpp
  study/plot.cpp
  study/resident_run.cpp
  table_rows.cpp
  validator.cpp)
target_link_libraries(centerburst_pipeline
  PUBLIC centerburst_stages centerburst_kernels
  PRIVATE yaml-cpp::yaml-cpp)
