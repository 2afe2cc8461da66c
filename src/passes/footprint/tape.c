#include "passes/footprint/tape.h"

#include "base/numbers.h"

/* Steps that are no operation of range.h. */
enum { STEP_CONSTANT = OPERATION_COUNT, STEP_INPUT };

struct node {
    uint16_t operation, width, detail, index;
    const struct node *operands[3];
    struct range constant;
};

struct range input_range(const struct footprint_query *query, enum input input, unsigned index,
                         unsigned width) {
    const struct geometry *geometry = query->geometry;
    const int32_t *begin = query->box.begin, *end = query->box.end, *group = geometry->group;
    int64_t low = 0, high = 0;
    switch (input) {
    case INPUT_SLOT: return (struct range){query->slots[index] & width_mask(width), 0};
    case INPUT_IS_NULL: high = !query->slots[index + 1]; break;
    case INPUT_GLOBAL_ID:
    case INPUT_GROUP_START:
        low = (int64_t)geometry->origin[index] + begin[index];
        high = (int64_t)geometry->origin[index] + end[index] -
               (input == INPUT_GLOBAL_ID ? 1 : group[index]);
        break;
    case INPUT_GLOBAL_SIZE: low = high = geometry->size[index]; break;
    case INPUT_LOCAL_ID: high = group[index] - 1; break;
    case INPUT_LOCAL_SIZE: low = high = group[index]; break;
    case INPUT_GROUP_ID:
        low = begin[index] / group[index];
        high = (end[index] - 1) / group[index];
        break;
    case INPUT_GROUP_COUNT: low = high = geometry->size[index] / group[index]; break;
    case INPUT_PASS: high = query->passes - 1; break;
    }
    return range_between(low, high, width);
}

/* ---- Recording ---- */

static const struct node *add_node(struct recording *recording, struct node node) {
    return intern(recording->arena, &recording->nodes, &node, sizeof node);
}

const struct node *record_constant(struct recording *recording, struct range range) {
    return add_node(recording, (struct node){.operation = STEP_CONSTANT, .constant = range});
}

const struct node *record_input(struct recording *recording, enum input input, unsigned index,
                                unsigned width) {
    return add_node(recording, (struct node){.operation = STEP_INPUT,
                                             .width = (uint16_t)width,
                                             .detail = input,
                                             .index = (uint16_t)index});
}

const struct range *node_constant(const struct node *node) {
    return node->operation == STEP_CONSTANT ? &node->constant : NULL;
}

bool node_is_full(const struct node *node, unsigned width) {
    return node_constant(node) && !node->constant.first && node->constant.span == width_mask(width);
}

static bool is_number(const struct node *node, uint64_t number) {
    return node_constant(node) && node->constant.first == number && !node->constant.span;
}

static bool is_empty(const struct node *node) {
    return node_constant(node) && range_is_empty(node->constant);
}

/* Whether `part` was made by leaving members out of `whole`. */
static bool narrows(const struct node *part, const struct node *whole) {
    enum { MAX_LINKS = 8 };
    for (int i = 0; i < MAX_LINKS && part != whole; i++)
        if (part->operation == OP_WHERE || part->operation == OP_MEET)
            part = part->operands[0];
    return part == whole;
}

/* An operand that will do for the result, if there is one. */
static const struct node *shortcut(enum operation operation, unsigned width, const struct node *a,
                                   const struct node *b) {
    switch (operation) {
    case OP_ADD:
        if (is_number(a, 0) || node_is_full(b, width))
            return b;
        return is_number(b, 0) || node_is_full(a, width) ? a : NULL;
    case OP_SUBTRACT: return is_number(b, 0) || node_is_full(a, width) ? a : NULL;
    case OP_MULTIPLY: return is_number(b, 1) ? a : NULL;
    case OP_MEET:
        if (node_is_full(a, width) || narrows(b, a))
            return b;
        return node_is_full(b, width) || narrows(a, b) ? a : NULL;
    case OP_JOIN:
        if (is_empty(a) || node_is_full(b, width))
            return b;
        return a == b || is_empty(b) || node_is_full(a, width) ? a : NULL;
    case OP_IF_ANY: return is_empty(b) ? b : node_constant(b) || is_empty(a) || a == b ? a : NULL;
    case OP_IF_CLOSED: return node_is_full(b, width) ? b : node_is_full(a, width) ? a : NULL;
    default: return NULL;
    }
}

static const struct node *add_operation(struct recording *recording, struct node node) {
    const struct node *a = node.operands[0], *b = node.operands[1], *c = node.operands[2];
    if (node_constant(a) && node_constant(b))
        return record_constant(recording, range_apply(node.operation, node.width, node.detail,
                                                      a->constant, b->constant, &c->constant));
    const struct node *known = shortcut(node.operation, node.width, a, b);
    return known ? known : add_node(recording, node);
}

const struct node *record(struct recording *recording, enum operation operation, unsigned width,
                          unsigned detail, const struct node *a, const struct node *b) {
    return add_operation(recording, (struct node){.operation = operation,
                                                  .width = (uint16_t)width,
                                                  .detail = (uint16_t)detail,
                                                  .operands = {a, b ? b : a, a}});
}

const struct node *record_preimage(struct recording *recording, unsigned width,
                                   const struct node *a, unsigned image_width,
                                   const struct node *image, int64_t factor) {
    if (node_is_full(a, width))
        return a;
    const struct node *c = record_constant(recording, (struct range){(uint64_t)factor, 0});
    return add_operation(recording, (struct node){.operation = OP_PREIMAGE,
                                                  .width = (uint16_t)width,
                                                  .detail = (uint16_t)image_width,
                                                  .operands = {a, image, c}});
}

/* ---- Selecting and running ---- */

/* The map holds each place plus one, since null means absent. */
static bool find_place(const struct selection *selection, const struct node *node,
                       uint16_t *place) {
    uintptr_t found = (uintptr_t)map_get(&selection->places, node);
    *place = (uint16_t)(found - 1);
    return found;
}

/* Appends the node's step, or else returns an operand that must come first. */
static const struct node *append_step(struct selection *selection, const struct node *node) {
    struct tape *tape = &selection->tape;
    struct step step = {
        (uint8_t)node->operation, (uint8_t)node->width, (uint8_t)node->detail, {node->index}};
    if (node->operation == STEP_CONSTANT) {
        step.operands[0] = (uint16_t)tape->constants.count;
        LIST_PUSH(selection->arena, tape->constants, node->constant);
    }
    for (size_t i = 0; node->operation < STEP_CONSTANT && i < COUNT_OF(step.operands); i++)
        if (!find_place(selection, node->operands[i], &step.operands[i]))
            return node->operands[i];
    LIST_PUSH(selection->arena, tape->steps, step);
    map_put(selection->arena, &selection->places, node, (void *)(uintptr_t)tape->steps.count);
    return NULL;
}

bool select_node(struct selection *selection, const struct node *node, uint16_t *place) {
    LIST(const struct node *) path = {0};
    while (!find_place(selection, node, place)) {
        if (selection->tape.steps.count == MAX_STEPS)
            return false;
        const struct node *missing =
            append_step(selection, path.count ? path.items[path.count - 1] : node);
        if (missing)
            LIST_PUSH(selection->arena, path, missing);
        else if (path.count)
            path.count--;
    }
    return true;
}

void tape_run(const struct tape *tape, size_t count, const struct footprint_query *query,
              struct range *results) {
    for (size_t i = 0; i < count; i++) {
        const struct step *step = &tape->steps.items[i];
        const uint16_t *operands = step->operands;
        if (step->operation == STEP_CONSTANT)
            results[i] = tape->constants.items[operands[0]];
        else if (step->operation == STEP_INPUT)
            results[i] = input_range(query, step->detail, operands[0], step->width);
        else
            results[i] =
                range_apply(step->operation, step->width, step->detail, results[operands[0]],
                            results[operands[1]], &results[operands[2]]);
    }
}
