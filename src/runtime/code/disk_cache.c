/* An entry is named after its key, and holds the code and then a seal: a hash of key and code. */
#include "runtime/code/disk_cache.h"

#include "base/log.h"
#include "base/numbers.h"
#include "base/os/build_id.h"
#include "base/os/private_files.h"
#include "runtime/code/cache_folder.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

struct digest disk_cache_key(struct digest image, const struct variant *variant,
                             const char *target) {
    size_t build_size;
    const void *build = build_id(&build_size);
    struct digest parts[] = {image, digest_of(variant, sizeof *variant),
                             digest_of(target, strlen(target)), digest_of(build, build_size)};
    return digest_of(parts, sizeof parts);
}

static struct digest seal_of(struct digest key, const struct bytes *code) {
    struct digest parts[] = {key, digest_of(code->data, code->size)};
    return digest_of(parts, sizeof parts);
}

static bool find_entry(struct digest key, char path[PATH_MAX]) {
    size_t build_size;
    if (!build_id(&build_size))
        return false; /* nothing would tell this build's entries from another's */
    return cache_entry_path(key, path);
}

/* Leaves the code, followed by a zero byte as a back end's own is. */
static bool remove_seal(struct digest key, struct bytes *entry) {
    struct digest seal;
    if (entry->size < sizeof seal)
        return false;
    entry->size -= sizeof seal;
    memcpy(&seal, entry->data + entry->size, sizeof seal);
    entry->data[entry->size] = 0;
    return digest_equal(seal, seal_of(key, entry));
}

bool disk_cache_read(struct digest key, struct bytes *code) {
    char path[PATH_MAX];
    if (!find_entry(key, path))
        return false;
    if (!private_file_read(path, code)) {
        if (errno != ENOENT)
            log_line("cache: cannot use %s: %s", path, strerror(errno));
        return false;
    }
    if (remove_seal(key, code))
        return true;
    log_line("cache: %s is damaged", path);
    free(code->data);
    return false;
}

void disk_cache_write(struct digest key, const struct bytes *code) {
    char path[PATH_MAX];
    struct digest seal = seal_of(key, code);
    struct bytes parts[] = {*code, {(uint8_t *)&seal, sizeof seal}};
    if (!find_entry(key, path) || !cache_admits(code->size + sizeof seal))
        return;
    if (private_file_publish(path, parts, COUNT_OF(parts)))
        cache_note_added(code->size + sizeof seal);
    else
        log_line("cache: cannot write %s: %s", path, strerror(errno));
}
