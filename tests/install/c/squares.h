/* The tests change this number, to see that the kernel is built again. */
enum { OFFSET = 1000 };

void print_squares(const char *who);
