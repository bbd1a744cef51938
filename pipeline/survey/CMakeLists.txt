# What `restore inspect` and `restore init` find out about a file.
target_sources(centerburst_job PRIVATE
  findings.cpp
  initial_config.cpp
  inspection.cpp
  line_sample.cpp
  line_statistics.cpp)
