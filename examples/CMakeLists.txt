# Each example checks its own results, so tests/run runs it on each device.
file(GLOB examples CONFIGURE_DEPENDS *.c)
foreach(source ${examples})
  get_filename_component(name ${source} NAME_WE)
  # stb's JPEG writer shifts bits into the sign.
  weft_program(examples/${name} SOURCES ${source} FLAGS -fwrapv)
endforeach()

add_subdirectory(java)
