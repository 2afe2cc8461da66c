/* Short kernels made of what users write and the CPU back end looks for: rows from a divided id,
 * products, records, stencils, exchanges, byte arithmetic, and trees and scans in local memory. */
#pragma once

/* Prints the kernels with those seeds, and a table of them for patterns/compare.c. */
void write_patterned_kernels(int first, int count);
