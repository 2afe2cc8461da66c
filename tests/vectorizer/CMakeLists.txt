# Unit tests whose kernels are C, so `weft cc` builds them, against the internals.
foreach(topic control memory sharing)
  weft_program(tests/unit/vectorizer_${topic}
               SOURCES ${CMAKE_CURRENT_SOURCE_DIR}/${topic}.c ${CMAKE_CURRENT_SOURCE_DIR}/census.c
               DEPENDS weft_internals
               FLAGS -I${PROJECT_SOURCE_DIR}/src -isystem ${LLVM_INCLUDE_DIR}
                     $<TARGET_FILE:weft_internals> ${LLVM_SHARED_LIBRARY} -lcmocka)
endforeach()
