# The C interface with its own C++ runtime, for MATLAB, which loads an older libstdc++ first.
centerburst_find_own_runtime_obstacle(obstacle)
if(obstacle)
  message(WARNING "Building without libcenterburst_standalone: ${obstacle}. The MEX gateway will "
    "need this machine's libstdc++, which may be newer than MATLAB's.")
  return()
endif()

add_library(centerburst_standalone SHARED)
target_link_libraries(centerburst_standalone PRIVATE centerburst_library)
centerburst_use_own_runtime(centerburst_standalone)
# MATLAB has its own libgcc_s too.
target_link_options(centerburst_standalone PRIVATE -static-libgcc
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--no-undefined)
get_target_property(soversion centerburst SOVERSION)
set_target_properties(centerburst_standalone PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${soversion}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# Whoever builds the library may install it next.
add_dependencies(centerburst centerburst_standalone)
install(TARGETS centerburst_standalone COMPONENT library)
