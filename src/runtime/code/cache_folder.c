/* Listing a full cache takes longer than a compilation, so it is trimmed only when a margin's worth
 * has been added, and then to two margins below its limit: one for what is added until the next
 * time, and one for the entry that passes that mark. Processes take no lock: at worst they trim at
 * once, and agree on what goes. */
#include "runtime/code/cache_folder.h"

#include "base/error.h"
#include "base/log.h"
#include "base/numbers.h"
#include "base/os/private_files.h"
#include "base/settings.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_MEGABYTES = 512,
    MARGINS_IN_LIMIT = 16,
    BLOCK_BYTES = 4096, /* the unit in which files take up a disk */
};

/* The folder may hold a user's own files too. This matches entries, and those being written. */
#define EIGHT_DIGITS "[0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f]"
#define ENTRY_SUFFIX ".weft"
static const char ENTRY_PATTERN[] =
    EIGHT_DIGITS EIGHT_DIGITS EIGHT_DIGITS EIGHT_DIGITS ENTRY_SUFFIX "*";

static uint64_t limit_bytes(void) {
    return (uint64_t)setting_number("WEFT_CACHE_MB", 0, INT32_MAX, DEFAULT_MEGABYTES) << 20;
}

static uint64_t margin_bytes(void) {
    return limit_bytes() / MARGINS_IN_LIMIT;
}

/* The folder's path followed by `rest`. */
static bool find_path(const char *rest, char path[PATH_MAX]) {
    static const struct {
        const char *variable, *subfolder;
    } places[] = {{"WEFT_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/weft"}, {"HOME", "/.cache/weft"}};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *folder = secure_getenv(places[i].variable);
        if (folder && *folder)
            return snprintf(path, PATH_MAX, "%s%s%s", folder, places[i].subfolder, rest) < PATH_MAX;
    }
    return false;
}

bool cache_entry_path(struct digest key, char path[PATH_MAX]) {
    char name[NAME_MAX];
    snprintf(name, sizeof name, "/%016" PRIx64 "%016" PRIx64 ENTRY_SUFFIX, key.high, key.low);
    return find_path(name, path);
}

/* ---- Looking through the folder ---- */

struct survey {
    uint64_t most_bytes; /* to leave */
    weft_cache_info found;
};

static int compare_last_uses(const void *left, const void *right) {
    const struct private_file *a = left, *b = right;
    return (a->last_use > b->last_use) - (a->last_use < b->last_use);
}

static weft_status fail_to(const char *action, const char *path) {
    return fail(WEFT_ERROR_ARGUMENT, "cannot %s %s: %s", action, path, strerror(errno));
}

static weft_status evict(private_file_list files, uint64_t bytes, uint64_t most_bytes) {
    if (!files.count)
        return WEFT_OK;
    qsort(files.items, files.count, sizeof *files.items, compare_last_uses);
    for (size_t i = 0; i < files.count && (bytes > most_bytes || !most_bytes); i++) {
        if (!private_file_remove(files.items[i].path))
            return fail_to("remove", files.items[i].path);
        bytes -= round_up(files.items[i].bytes, BLOCK_BYTES);
    }
    return WEFT_OK;
}

static weft_status survey_in_arena(struct arena *arena, void *context) {
    struct survey *survey = context;
    weft_cache_info *found = &survey->found;
    private_file_list files = {0};
    if (!private_files_find(arena, found->folder, ENTRY_PATTERN, &files))
        return fail_to("list", found->folder);
    found->kernels = files.count;

    /* NativeLibrary.java unpacks these. */
    const char *libraries =
        arena_format(arena, "%s/native-%u", found->folder, private_files_owner());
    if (!private_files_find(arena, libraries, "libweft_jni-*", &files))
        return fail_to("list", libraries);
    for (size_t i = 0; i < files.count; i++)
        found->bytes += round_up(files.items[i].bytes, BLOCK_BYTES);
    return evict(files, found->bytes, survey->most_bytes);
}

/* Says what the folder holds, and removes the least recently used of what is too much. */
static weft_status run_survey(struct survey *survey) {
    _Static_assert(sizeof survey->found.folder == PATH_MAX, "any folder's path fits");
    survey->found.limit_bytes = limit_bytes();
    if (!find_path("", survey->found.folder))
        return WEFT_OK;
    struct arena arena = {0};
    weft_status status = arena_guard(&arena, survey_in_arena, survey);
    arena_release(&arena);
    return status;
}

bool cache_admits(uint64_t bytes) {
    return bytes <= margin_bytes();
}

void cache_note_added(uint64_t bytes) {
    char name[NAME_MAX], path[PATH_MAX];
    snprintf(name, sizeof name, "/.weft-added-%u", private_files_owner());
    if (!find_path(name, path) || private_count_add(path, divide_rounding_up(bytes, BLOCK_BYTES),
                                                    margin_bytes() / BLOCK_BYTES) > 0)
        return;
    if (run_survey(&(struct survey){.most_bytes = limit_bytes() - 2 * margin_bytes()}) != WEFT_OK)
        log_line("cache: %s", weft_last_error());
}

weft_status weft_cache_describe(weft_cache_info *info) {
    if (!info)
        return fail(WEFT_ERROR_ARGUMENT, "weft_cache_describe: the result's address is null");
    TRY(check_settings());
    struct survey survey = {.most_bytes = UINT64_MAX};
    TRY(run_survey(&survey));
    *info = survey.found;
    return WEFT_OK;
}

weft_status weft_cache_clear(void) {
    return run_survey(&(struct survey){.most_bytes = 0});
}
