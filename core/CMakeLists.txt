add_library(centerburst_core STATIC)
centerburst_add_folders(centerburst_core .)
target_link_libraries(centerburst_core PUBLIC centerburst_settings fmt::fmt Threads::Threads)
