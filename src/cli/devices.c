/* `weft devices`. */
#include "base/error.h"
#include "cli/command.h"
#include "cli/json.h"

#include <stdio.h>

static const char *kind_of(const weft_device_info *device) {
    return device->is_gpu ? "GPU" : "CPU";
}

static void print_table(const weft_device_info *devices, int count) {
    printf("%-8s %-4s %6s %11s  %s\n", "ID", "KIND", "UNITS", "MEMORY", "NAME");
    for (const weft_device_info *device = devices; device < devices + count; device++)
        printf("%-8s %-4s %6d %7.1f GiB  %s\n", device->id, kind_of(device), device->compute_units,
               (double)device->memory_bytes / (1 << 30), device->name);
}

static json_t *as_json(const weft_device_info *devices, int count) {
    json_t *list = json_array();
    for (const weft_device_info *device = devices; device < devices + count; device++) {
        json_t *item = json_pack("{ss ss ss si sI}", "id", device->id, "name", device->name, "kind",
                                 kind_of(device), "compute_units", device->compute_units,
                                 "memory_bytes", (json_int_t)device->memory_bytes);
        if (json_array_append_new(list, item)) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

static weft_status list_devices(struct invocation *invocation) {
    TRY(allow_words(invocation, 0));
    int count = weft_device_count();
    weft_device_info *devices = ARENA_NEW(invocation->arena, weft_device_info, count);
    for (int i = 0; i < count; i++)
        TRY(weft_device_describe(i, &devices[i]));
    if (setting_of(invocation, "--json"))
        return print_json(as_json(devices, count));
    print_table(devices, count);
    return WEFT_OK;
}

const struct command devices_command = {
    .name = "devices",
    .arguments = "[--json]",
    .summary = "List the devices that kernels can run on",
    .details = "Each ID is one that WEFT_DEVICE takes. UNITS are threads or multiprocessors.",
    .options =
        (const struct term[]){
            {"--json", NULL,
             "Print an array of objects with id, name, kind, compute_units and memory_bytes"},
            {0},
        },
    .run = list_devices,
};
