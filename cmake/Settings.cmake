# What every target of the project is compiled with.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
# HDF5 and others may lie outside the loader's search path.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
# Where the extra `cuda` of the Python package puts cuFFT, within site-packages.
set(CENTERBURST_PYPI_CUDA_FOLDER nvidia/cu13/lib)

add_library(centerburst_settings INTERFACE)
target_include_directories(centerburst_settings INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)

set(cxx_options -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion)
set(cuda_options -ftz=true)
if(CENTERBURST_WERROR)
  list(APPEND cxx_options -Werror)
  list(APPEND cuda_options -Werror=all-warnings)
endif()
if(CENTERBURST_SANITIZE)
  list(APPEND cxx_options -g1 -fsanitize=${CENTERBURST_SANITIZE} -fno-sanitize-recover=all)
  target_link_options(centerburst_settings INTERFACE -fsanitize=${CENTERBURST_SANITIZE})
endif()
target_compile_options(centerburst_settings INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:${cxx_options}>"
  "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_options}>")
