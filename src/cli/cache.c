/* `weft cache`. */
#include "base/error.h"
#include "cli/command.h"
#include "cli/json.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static double mebibytes(uint64_t bytes) {
    return (double)bytes / (1 << 20);
}

static weft_status show_or_clear(struct invocation *invocation) {
    bool clears = invocation->words.count && strcmp(invocation->words.items[0], "clear") == 0;
    TRY(allow_words(invocation, clears));
    if (clears)
        TRY(weft_cache_clear());
    weft_cache_info cache;
    TRY(weft_cache_describe(&cache));
    if (setting_of(invocation, "--json"))
        return print_json(json_pack("{ss sI sI sI}", "folder", cache.folder, "kernels",
                                    (json_int_t)cache.kernels, "bytes", (json_int_t)cache.bytes,
                                    "limit_bytes", (json_int_t)cache.limit_bytes));
    printf("Folder:  %s\nKernels: %" PRIu64 "\nSize:    %.1f MiB of at most %.0f MiB\n",
           *cache.folder ? cache.folder : "none", cache.kernels, mebibytes(cache.bytes),
           mebibytes(cache.limit_bytes));
    return WEFT_OK;
}

const struct command cache_command = {
    .name = "cache",
    .arguments = "[clear] [--json]",
    .summary = "Show or clear the cache of compiled kernels",
    .details =
        "It prints the cache's folder, contents and size limit. With clear, it first removes "
        "Weft's own files there, which is safe while programs run.",
    .options =
        (const struct term[]){
            {"--json", NULL, "Print an object with folder, kernels, bytes and limit_bytes"},
            {0},
        },
    .run = show_or_clear,
};
