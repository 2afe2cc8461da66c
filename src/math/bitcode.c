#include "math/bitcode.h"

__asm__(".pushsection .rodata\n"
        ".balign 8\n"
        ".globl math_bitcode, math_bitcode_end\n"
        "math_bitcode: .incbin \"" MATH_BITCODE_FILE "\"\n"
        "math_bitcode_end:\n"
        ".popsection");
