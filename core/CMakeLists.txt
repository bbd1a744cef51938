add_library(centerburst_core STATIC)
centerburst_add_folders(centerburst_core .)
# Debian has no archive of fmt, and its shared library would bring in the shared libstdc++.
target_link_libraries(centerburst_core PUBLIC centerburst_settings fmt::fmt-header-only Threads::Threads)
