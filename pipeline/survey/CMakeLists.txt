# What `restore inspect` and `restore init` find out about a file.
target_sources(centerburst_job PRIVATE survey.cpp)
