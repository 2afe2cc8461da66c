# weft_add_kernels(TARGET [SOURCE...]) embeds the kernels in TARGET's C sources, which any SOURCE
# joins, and links TARGET to Weft.
#
# `weft cc` goes in front of the project's own compiler, as its launcher. Kernels therefore see the
# target's definitions and include folders, and are rebuilt whenever its objects are.
function(weft_add_kernels target)
  if(NOT TARGET ${target})
    message(FATAL_ERROR "weft_add_kernels: there is no target named '${target}'")
  endif()
  get_target_property(type ${target} TYPE)
  if(NOT type MATCHES "^(EXECUTABLE|(STATIC|SHARED|MODULE|OBJECT)_LIBRARY)$")
    message(FATAL_ERROR "weft_add_kernels: '${target}' is not a program or library that compiles")
  endif()
  if(NOT CMAKE_C_COMPILER_LOADED)
    message(FATAL_ERROR "weft_add_kernels: kernels are C, so add C to the project's LANGUAGES")
  endif()
  if(ARGN)
    target_sources(${target} PRIVATE ${ARGN})
  endif()

  # target_link_libraries would commit the target to one of its two signatures.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES weft::weft)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES weft::weft)
  add_dependencies(${target} weft::command)

  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/compile.sh)
  get_property(launcher TARGET ${target} PROPERTY C_COMPILER_LAUNCHER)
  list(FIND launcher ${script} earlier_call)
  if(earlier_call GREATER -1 OR CMAKE_C_COMPILER MATCHES "/weft$")
    return()
  endif()
  separate_arguments(more_words UNIX_COMMAND "${CMAKE_C_COMPILER_ARG1}")
  set(compiler ${launcher} ${CMAKE_C_COMPILER} ${more_words})
  list(LENGTH compiler word_count)
  get_target_property(weft weft::command WEFT_COMMAND_PATH)
  set_property(TARGET ${target} PROPERTY C_COMPILER_LAUNCHER
               /bin/sh ${script} ${weft} ${word_count} ${launcher})
endfunction()
