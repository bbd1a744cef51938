# Most of a small file's time goes into the headers of Eigen, fmt and the standard library, so a
# target is compiled as one unit. Names in unnamed namespaces must therefore differ within it.

# Adds the .cpp files of some folders to a target. A new file needs no entry anywhere.
function(centerburst_add_folders target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${CENTERBURST_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  target_sources(${target} PRIVATE ${sources})
endfunction()

# The same for the .cu files of a folder, which CMake itself joins only from 3.31 on.
function(centerburst_add_cuda_folder target folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cu)
  if(CENTERBURST_UNITY)
    list(TRANSFORM sources REPLACE ".+" "#include \"\\0\"\n")
    list(JOIN sources "" includes)
    set(sources ${CMAKE_CURRENT_BINARY_DIR}/${folder}/unity.cu)
    file(CONFIGURE OUTPUT ${sources} CONTENT "${includes}")
  endif()
  target_sources(${target} PRIVATE ${sources})
endfunction()
