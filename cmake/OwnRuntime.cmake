# Binaries that hold their own C++ library and yaml-cpp, and so suit any process's libstdc++.

set(stand_ins ${CMAKE_CURRENT_LIST_DIR}/stand_ins)

# Links a file of stand_ins/ in place of the symbols that follow.
function(centerburst_stand_in target file)
  list(TRANSFORM ARGN PREPEND LINKER:--wrap= OUTPUT_VARIABLE options)
  target_sources(${target} PRIVATE ${stand_ins}/${file})
  set_source_files_properties(${stand_ins}/${file} TARGET_DIRECTORY ${target}
    PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_options(${target} PRIVATE ${options})
endfunction()

function(centerburst_use_own_runtime target)
  set_target_properties(${target} PROPERTIES CENTERBURST_OWN_RUNTIME ON)
  target_link_options(${target} PRIVATE -static-libstdc++ LINKER:--exclude-libs,ALL)
  centerburst_stand_in(${target} single_threaded.cpp __libc_single_threaded)
endfunction()

# Sets a variable to what keeps a shared library from having its own runtime, or else to nothing.
function(centerburst_find_own_runtime_obstacle variable)
  set(${variable} "" PARENT_SCOPE)
  if(NOT YAML_CPP_ARCHIVE)
    set(${variable} "there is no libyaml-cpp.a; YAML_CPP_ARCHIVE names one" PARENT_SCOPE)
    return()
  endif()
  try_compile(links SOURCES ${stand_ins}/single_threaded.cpp NO_CACHE OUTPUT_VARIABLE output
    LINK_OPTIONS -shared -static-libstdc++ LINKER:--exclude-libs,ALL,--wrap=__libc_single_threaded
    LINK_LIBRARIES -Wl,--whole-archive ${YAML_CPP_ARCHIVE} -Wl,--no-whole-archive)
  if(NOT links)
    string(REGEX MATCH "[^\n]*ld[.a-z]*: [^\n]*" complaint "${output}")
    set(${variable} "a shared library cannot hold ${YAML_CPP_ARCHIVE} and libstdc++.a (${complaint})"
      PARENT_SCOPE)
  endif()
endfunction()
