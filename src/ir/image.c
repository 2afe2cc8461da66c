/* The encoded form of an image: the magic, the format's version, a checksum of all that follows,
 * and then the fields in the order of transfer_image. Numbers are little-endian, and a string or
 * a list starts with its 32-bit length.
 *
 * One set of transfer functions measures, writes and reads, so the three cannot disagree. */
#include "ir/image.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* An image has the first version that can hold it. */
enum { FIRST_VERSION = 1, VERSION_WITH_PRINTING = 2, LATEST_VERSION = VERSION_WITH_PRINTING };

struct header {
    char magic[4];
    uint32_t version;
    uint64_t checksum;
};

static const char MAGIC[4] = {'W', 'E', 'F', 'T'};

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are copied as they are");

struct stream {
    const uint8_t *input; /* set when reading */
    uint8_t *output;      /* set when writing */
    size_t position, size;
    struct arena *arena;
    uint32_t version;
    bool damaged;
};

static void transfer_bytes(struct stream *stream, void *field, size_t size) {
    if (stream->input && size > stream->size - stream->position) {
        stream->damaged = true;
        return;
    }
    if (stream->input)
        memcpy(field, stream->input + stream->position, size);
    else if (stream->output && size)
        memcpy(stream->output + stream->position, field, size);
    stream->position += size;
}

static uint32_t transfer_number(struct stream *stream, uint32_t value) {
    transfer_bytes(stream, &value, sizeof value);
    return value;
}

static uint32_t transfer_enum(struct stream *stream, uint32_t value, uint32_t last) {
    value = transfer_number(stream, value);
    stream->damaged |= value > last;
    return value > last ? 0 : value;
}

/* Transfers a list's length, and returns its items, which are new ones when reading. */
static void *transfer_list(struct stream *stream, const void *items, size_t *count, size_t size) {
    *count = transfer_number(stream, (uint32_t)*count);
    if (!stream->input)
        return (void *)items;
    if (*count > stream->size - stream->position) {
        stream->damaged = true;
        *count = 0;
    }
    return arena_allocate(stream->arena, *count + 1, size);
}

static const void *transfer_block(struct stream *stream, const void *data, size_t *size) {
    void *block = transfer_list(stream, data, size, 1);
    transfer_bytes(stream, block, *size);
    return block;
}

static const char *transfer_text(struct stream *stream, const char *text) {
    size_t length = text ? strlen(text) : 0;
    return transfer_block(stream, text, &length);
}

static struct argument transfer_argument(struct stream *stream, struct argument argument) {
    argument.name = transfer_text(stream, argument.name);
    argument.struct_size = transfer_number(stream, argument.struct_size);
    return argument;
}

static struct parameter transfer_parameter(struct stream *stream, struct parameter parameter) {
    parameter.kind = transfer_enum(stream, parameter.kind, PARAMETER_LOCAL);
    parameter.name = transfer_text(stream, parameter.name);
    parameter.type = transfer_enum(stream, parameter.type, WEFT_TYPE_VOID);
    parameter.element_size = transfer_number(stream, parameter.element_size);
    parameter.alignment = transfer_number(stream, parameter.alignment);
    parameter.local_count = transfer_number(stream, parameter.local_count);
    parameter.argument = transfer_number(stream, parameter.argument);
    parameter.offset = transfer_number(stream, parameter.offset);
    return parameter;
}

static struct site transfer_site(struct stream *stream, struct site site) {
    site.kind = transfer_enum(stream, site.kind, SITE_FAILURE);
    site.file = transfer_text(stream, site.file);
    site.function = transfer_text(stream, site.function);
    site.line = transfer_number(stream, site.line);
    site.detail = transfer_text(stream, site.detail);
    site.parameter = (int32_t)transfer_number(stream, (uint32_t)site.parameter);
    return site;
}

#define TRANSFER_LIST(stream, items, count, transfer_item)                                         \
    do {                                                                                           \
        (items) = transfer_list(stream, items, &(count), sizeof *(items));                         \
        for (size_t i = 0; i < (count); i++) {                                                     \
            __typeof__(*(items)) item = transfer_item(stream, (items)[i]);                         \
            if ((stream)->input)                                                                   \
                (items)[i] = item;                                                                 \
        }                                                                                          \
    } while (0)

static struct kernel_image transfer_image(struct stream *stream, struct kernel_image image) {
    image.name = transfer_text(stream, image.name);
    TRANSFER_LIST(stream, image.arguments, image.argument_count, transfer_argument);
    TRANSFER_LIST(stream, image.parameters, image.parameter_count, transfer_parameter);
    TRANSFER_LIST(stream, image.sites, image.site_count, transfer_site);
    image.bitcode = transfer_block(stream, image.bitcode, &image.bitcode_size);
    if (stream->version >= VERSION_WITH_PRINTING) {
        TRANSFER_LIST(stream, image.formats, image.format_count, transfer_text);
        image.log_parameter = transfer_number(stream, image.log_parameter);
    }
    return image;
}

static uint64_t checksum(const uint8_t *encoded, size_t size) {
    return XXH64(encoded + sizeof(struct header), size - sizeof(struct header), 0);
}

weft_status image_encode(const struct kernel_image *image, struct bytes *encoded) {
    uint32_t version = image->format_count ? VERSION_WITH_PRINTING : FIRST_VERSION;
    struct stream measure = {.position = sizeof(struct header), .version = version};
    transfer_image(&measure, *image);
    size_t size = measure.position;
    if (size > UINT32_MAX)
        return fail(WEFT_ERROR_LIMIT, "kernel %s and its tables take over 4 GiB", image->name);

    struct stream stream = {
        .output = malloc(size), .position = sizeof(struct header), .version = version};
    if (!stream.output)
        return fail_out_of_memory();
    transfer_image(&stream, *image);
    struct header header = {.version = version, .checksum = checksum(stream.output, size)};
    memcpy(header.magic, MAGIC, sizeof MAGIC);
    memcpy(stream.output, &header, sizeof header);
    *encoded = (struct bytes){stream.output, size};
    return WEFT_OK;
}

static bool sites_name_parameters(const struct kernel_image *image) {
    for (size_t i = 0; i < image->site_count; i++) {
        int32_t parameter = image->sites[i].parameter;
        if (parameter != NO_PARAMETER && (size_t)parameter >= image->parameter_count)
            return false;
    }
    return true;
}

static bool log_is_buffer(const struct kernel_image *image) {
    return !image->format_count ||
           (image->log_parameter < image->parameter_count &&
            image->parameters[image->log_parameter].kind == PARAMETER_BUFFER);
}

weft_status image_decode(struct arena *arena, const void *data, size_t size,
                         struct kernel_image *image) {
    struct header header;
    if (size < sizeof header || memcmp(data, MAGIC, sizeof MAGIC) != 0)
        return fail(WEFT_ERROR_KERNEL, "the data is not a kernel image");
    memcpy(&header, data, sizeof header);
    if (header.version > LATEST_VERSION)
        return fail(WEFT_ERROR_KERNEL,
                    "the kernel was built by a later Weft: its image has format %u, and this "
                    "library reads up to %d",
                    header.version, LATEST_VERSION);

    if (header.version != 0 && header.checksum == checksum(data, size)) {
        struct stream stream = {.input = data,
                                .position = sizeof header,
                                .size = size,
                                .arena = arena,
                                .version = header.version};
        *image = transfer_image(&stream, (struct kernel_image){0});
        if (!stream.damaged && stream.position == size && sites_name_parameters(image) &&
            log_is_buffer(image))
            return WEFT_OK;
    }
    return fail(WEFT_ERROR_KERNEL, "the kernel's image is damaged");
}
