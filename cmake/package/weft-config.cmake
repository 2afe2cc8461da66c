# find_package(weft) gives the targets weft::weft and weft::command, and weft_add_kernels().
include(${CMAKE_CURRENT_LIST_DIR}/weft-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/weft-kernels.cmake)

get_target_property(_weft_command weft::command LOCATION)
set_target_properties(weft::command PROPERTIES WEFT_COMMAND_PATH ${_weft_command})
unset(_weft_command)
