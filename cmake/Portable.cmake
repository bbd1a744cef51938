# How the wheel's binaries are linked, from Debian's archives. The shared HDF5 would bring libcurl
# and thirty more libraries, and the shared libtiff would bring libjbig.

centerburst_find_own_runtime_obstacle(obstacle)
if(obstacle)
  message(FATAL_ERROR "CENTERBURST_PORTABLE cannot be met: ${obstacle}.")
endif()

# An archive does not name its codecs. They stay shared, and auditwheel copies them into the wheel.
target_link_libraries(hdf5::hdf5 INTERFACE sz z)
target_link_libraries(TIFF::TIFF INTERFACE deflate jpeg Lerc lzma webp z zstd)

foreach(target restore centerburst_python)
  centerburst_use_own_runtime(${target})
  centerburst_stand_in(${target} streams.cpp stdin stdout stderr)
  centerburst_stand_in(${target} jbig.cpp TIFFInitJBIG)
  centerburst_stand_in(${target} older_glibc.cpp arc4random hypot hypotf)
endforeach()
