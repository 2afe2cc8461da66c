/* The math library's bitcode, which the build makes from library/ and embeds. */
#pragma once

extern const char math_bitcode[], math_bitcode_end[];
