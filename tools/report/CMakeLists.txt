# The page that `restore --report` writes.

# Joins files of web/. The build configures again when one of them changes.
function(read_web_files variable)
  set(joined "")
  foreach(name IN LISTS ARGN)
    file(READ web/${name} text)
    string(APPEND joined "${text}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS web/${name})
  endforeach()
  set(${variable} "${joined}" PARENT_SCOPE)
endfunction()

read_web_files(style page.css)
# Each script needs only earlier ones.
read_web_files(script
  text.js data.js colours.js frame.js chart.js image.js explorer.js maps.js stages.js run.js main.js)
read_web_files(page page.html)
string(CONFIGURE "${page}" page @ONLY)
configure_file(page_template.cpp.in page_template.cpp @ONLY)

target_sources(centerburst_tools PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page_template.cpp)
