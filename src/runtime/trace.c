/* The file is a JSON array of events. Each new one replaces the closing bracket and ends with
 * another, in one write, so the file is whole whenever the process ends.
 *
 * Spans on a track must nest, so each thread has a track of its own for each device. */
#include "runtime/trace.h"

#include "base/numbers.h"
#include "base/os/clock.h"
#include "base/os/forks.h"
#include "base/os/shared_log.h"
#include "base/os/threads.h"

#include <jansson.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { REMEMBERED_TRACKS = 16 };

_Atomic bool trace_is_off;

static struct {
    pthread_mutex_t lock;
    struct shared_log file;
    int track_count;
    bool has_named_process;
} trace = {.lock = PTHREAD_MUTEX_INITIALIZER};

static _Thread_local struct track {
    const struct device *device;
    int number;
} tracks[REMEMBERED_TRACKS];

static void give_up(void) {
    trace_is_off = true;
    fprintf(stderr, "weft: WEFT_TRACE: cannot write %s: %s\n", secure_getenv("WEFT_TRACE"),
            strerror(errno));
}

static void start_again_in_child(void) {
    memset(tracks, 0, sizeof tracks);
    trace.has_named_process = false;
    if (!trace_is_off && !shared_log_reopen(&trace.file))
        give_up();
}

static void open_trace(void) {
    const char *path = secure_getenv("WEFT_TRACE");
    if (!path || !*path)
        trace_is_off = true;
    else if (shared_log_open(path, "[", ",", "\n]\n", &trace.file))
        on_fork_in_child(start_again_in_child);
    else
        give_up();
}

int64_t trace_start_span(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_trace);
    return trace_is_off ? 0 : clock_nanoseconds();
}

/* Takes the event, which is null if there was no memory for it. */
static void write_event(json_t *event) {
    char *text = json_dumps(event, JSON_COMPACT | JSON_REAL_PRECISION(16));
    if (text && !trace_is_off && !shared_log_add(&trace.file, text))
        give_up();
    free(text);
    json_decref(event);
}

static void write_name(const char *what, int track, json_t *name) {
    write_event(json_pack("{ss ss si si s{so}}", "ph", "M", "name", what, "pid", process_number(),
                          "tid", track, "args", "name", name));
}

static int track_for(const struct device *device) {
    struct track *track = tracks;
    while (track->device && track->device != device && track + 1 < tracks + COUNT_OF(tracks))
        track++;
    if (track->device != device) {
        *track = (struct track){device, ++trace.track_count};
        write_name("thread_name", track->number, json_string(device->info.id));
    }
    return track->number;
}

/* Takes the details. */
static void write_span(int64_t start, const struct device *device, const char *category,
                       const char *name, json_t *details) {
    int64_t length = clock_nanoseconds() - start;
    json_t *title = json_string(name); /* null unless it is UTF-8 */
    json_object_set_new(details, "device", json_string(device->info.id));
    lock_take(&trace.lock);
    if (!trace.has_named_process)
        write_name("process_name", 0, json_string("Weft"));
    trace.has_named_process = true;
    write_event(json_pack("{ss ss so sf sf si si so}", "ph", "X", "cat", category, "name",
                          title ? title : json_string(category), "ts", (double)start / 1e3, "dur",
                          (double)length / 1e3, "pid", process_number(), "tid", track_for(device),
                          "args", details));
    lock_release(&trace.lock);
}

void trace_write_launch(int64_t start, const struct plan *plan) {
    write_span(start, plan->device, "launch", plan->request->kernel->image.name,
               json_pack("{sI si}", "items", (json_int_t)box_items(&plan->launch.box), "passes",
                         plan->launch.pass_count));
}

void trace_copy(int64_t start, const struct device *device, enum direction direction,
                uint64_t bytes) {
    if (start)
        write_span(start, device, "copy", direction == UPLOAD ? "upload" : "download",
                   json_pack("{sI}", "bytes", (json_int_t)bytes));
}

void trace_compile(int64_t start, const struct device *device, const char *kernel,
                   const char *outcome) {
    if (start)
        write_span(start, device, "compile", kernel, json_pack("{ss}", "outcome", outcome));
}
