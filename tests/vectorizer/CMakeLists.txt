# A unit test whose kernels are C, so `weft cc` builds it, against the internals.
weft_program(tests/unit/vectorizer SOURCES ${CMAKE_CURRENT_SOURCE_DIR}/shapes.c
             DEPENDS weft_internals
             FLAGS -I${PROJECT_SOURCE_DIR}/src -isystem ${LLVM_INCLUDE_DIR}
                   $<TARGET_FILE:weft_internals> ${LLVM_SHARED_LIBRARY} -lcmocka)
