# The page that `restore --report` writes.
target_sources(centerburst_job PRIVATE report.cpp)
