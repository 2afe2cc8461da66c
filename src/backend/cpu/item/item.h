/* The item function: the kernel with its ids and private memory spelled out in terms of extra
 * parameters, so that the vectorizer sees one thing that varies, the lane's number. */
#pragma once

#include "backend/cpu/task.h"

/* How lanes are dealt to items. */
enum item_layout {
    LAYOUT_RANGE_ROWS, /* along x through the range, whatever the groups */
    LAYOUT_GROUP_ROWS, /* along x inside a group */
    LAYOUT_GROUP_FLAT, /* through all of a group whose rows are short */
};

enum { SHORT_GROUP_ROW = 8 };

/* A check with this site makes the gang give up, as after a wrong guess, instead of faulting. */
enum { GIVE_UP_SITE = INT32_MAX };

/* The parameters after the kernel's own. All are i32 until ITEM_PRIVATE, and pointers from there.
 */
enum item_parameter {
    ITEM_LANE,
    ITEM_WIDTH,                   /* lanes in the gang */
    ITEM_ACTIVE,                  /* how many of them have an item, if the gang is masked */
    ITEM_INDEX,                   /* lane 0's place in the range or group: x, y and z */
    ITEM_GROUP = ITEM_INDEX + 3,  /* x, y and z, in the group layouts */
    ITEM_ORIGIN = ITEM_GROUP + 3, /* x, y and z */
    ITEM_SIZE = ITEM_ORIGIN + 3,  /* x, y and z */
    ITEM_PASS = ITEM_SIZE + 3,
    ITEM_ROW, /* in a folded range, where x is then the place in the row */
    ITEM_ROW_LENGTH,
    ITEM_ROWS, /* see jam.h and strips.h */
    ITEM_OWNS_TALLIES,
    ITEM_RESUME,  /* see barriers.h */
    ITEM_PRIVATE, /* the gang's private memory */
    ITEM_SAVED,   /* and what it keeps across barriers */
    ITEM_TASK,
    ITEM_PARAMETER_COUNT,
};

struct item {
    const struct prepared_kernel *kernel;
    const struct variant *variant;
    enum item_layout layout;
    unsigned lane_axis; /* see axes.h */
    bool is_folded;     /* see fold.h */
    unsigned rows;      /* see jam.h and strips.h */
    bool is_strip;      /* its one loop is over those rows */
    LLVMValueRef function;
    unsigned slot_count;
    uint32_t private_bytes; /* for each lane */
    struct tallies tallies;
};

/* Turns the unit's kernel into the item function, with normalized control flow. */
weft_status make_item(struct unit *unit, const struct prepared_kernel *kernel,
                      const struct variant *variant, struct item *item);

/* Also for a gang, which takes the same parameters. */
static inline LLVMValueRef item_parameter(const struct item *item, LLVMValueRef function,
                                          unsigned parameter) {
    return LLVMGetParam(function, item->slot_count + parameter);
}

static inline LLVMValueRef item_lane(const struct item *item) {
    return item_parameter(item, item->function, ITEM_LANE);
}

/* The parameter that counts rows. */
static inline unsigned row_parameter(const struct item *item) {
    return item->is_folded ? ITEM_ROW : ITEM_INDEX + swapped_axis(item->lane_axis, 1);
}

static inline LLVMValueRef item_row(const struct item *item) {
    return item_parameter(item, item->function, row_parameter(item));
}

/* A new function with the item's parameters. */
LLVMValueRef add_item_like_function(struct unit *unit, const struct item *item, const char *name,
                                    LLVMTypeRef result);

/* A lane's global id, from values for the extra parameters. */
LLVMValueRef build_global_id(struct unit *unit, const struct item *item, const LLVMValueRef *extra,
                             unsigned dimension);

/* The address of a member of struct task. */
LLVMValueRef build_task_field(struct unit *unit, LLVMValueRef task, size_t offset);
