/* Prints the id of each device that is present, for tests/run. */
#include <stdio.h>
#include <weft.h>

int main(void) {
    for (int i = 0; i < weft_device_count(); i++) {
        weft_device_info info;
        if (weft_device_describe(i, &info) != WEFT_OK) {
            fprintf(stderr, "%s\n", weft_last_error());
            return 1;
        }
        puts(info.id);
    }
    return 0;
}
