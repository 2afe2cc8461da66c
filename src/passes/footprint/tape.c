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
                                             .detail = (uint16_t)input,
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

static struct action action_of(const struct node *node) {
    return (struct action){(uint8_t)node->operation, (uint8_t)node->width, (uint8_t)node->detail};
}

static const struct node *add_operation(struct recording *recording, struct node node) {
    const struct node *a = node.operands[0], *b = node.operands[1], *c = node.operands[2];
    if (node_constant(a) && node_constant(b))
        return record_constant(
            recording, range_apply(action_of(&node), &a->constant, &b->constant, &c->constant));
    const struct node *known = shortcut(node.operation, node.width, a, b);
    return known ? known : add_node(recording, node);
}

const struct node *record(struct recording *recording, enum operation operation, unsigned width,
                          unsigned detail, const struct node *a, const struct node *b) {
    return add_operation(recording, (struct node){.operation = (uint16_t)operation,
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

/* Gives the node a place, or else returns an operand that must have one first. */
static const struct node *place_node(struct selection *selection, const struct node *node) {
    struct tape *tape = &selection->tape;
    struct step step = {action_of(node), {node->index}};
    for (size_t i = 0; node->operation < OPERATION_COUNT && i < COUNT_OF(step.operands); i++)
        if (!find_place(selection, node->operands[i], &step.operands[i]))
            return node->operands[i];
    uintptr_t place =
        node_constant(node) ? FIRST_CONSTANT + tape->constants.count : tape->steps.count;
    if (node_constant(node))
        LIST_PUSH(selection->arena, tape->constants, node->constant);
    else
        LIST_PUSH(selection->arena, tape->steps, step);
    map_put(selection->arena, &selection->places, node, (void *)(place + 1));
    return NULL;
}

bool select_node(struct selection *selection, const struct node *node, uint16_t *place) {
    const struct tape *tape = &selection->tape;
    LIST(const struct node *) path = {0};
    while (!find_place(selection, node, place)) {
        if (tape->steps.count == MAX_STEPS || tape->constants.count == FIRST_CONSTANT)
            return false;
        const struct node *missing =
            place_node(selection, path.count ? path.items[path.count - 1] : node);
        if (missing)
            LIST_PUSH(selection->arena, path, missing);
        else if (path.count)
            path.count--;
    }
    return true;
}

struct results tape_run(const struct tape *tape, size_t count, const struct footprint_query *query,
                        struct range *room) {
    struct results results = {room, tape->constants.items};
    for (size_t i = 0; i < count; i++) {
        struct action action = tape->steps.items[i].action;
        const uint16_t *operands = tape->steps.items[i].operands;
        room[i] =
            action.operation == STEP_INPUT
                ? input_range(query, action.detail, operands[0], action.width)
                : range_apply(action, result_at(results, operands[0]),
                              result_at(results, operands[1]), result_at(results, operands[2]));
    }
    return results;
}
