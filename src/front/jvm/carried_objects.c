/* Small objects that a loop carries from turn to turn, as in `z = z.times(z).plus(c)`.
 *
 * Such a variable has several origins, so each use would test its tag. If no other reference can
 * reach the object, nothing can tell if it moves. So on each way into the loop's header it is
 * copied to a *home* of the variable's own, which is then the only origin and ends up in registers.
 */
#include "front/jvm/translator.h"

#include "base/bits.h"

struct home {
    struct origin *origin;
    bool is_ruled_out;
};

struct move {
    struct operand *variable;
    struct home *home;
};
typedef LIST(struct move) move_list;

/* ---- Who else may hold an object ---- */

static void mark_held(struct translator *t, struct map *held, origin_set origins);

static void mark_contents(struct translator *t, struct map *held, const struct origin *origin) {
    for (size_t i = 0; i < origin->cells.count; i++)
        if (is_reference_type(origin->cells.items[i]->type))
            mark_held(t, held, origins_in_cell(t, origin->cells.items[i]));
}

static void mark_held(struct translator *t, struct map *held, origin_set origins) {
    spend(t, origins.count / 4);
    for (size_t i = 0; i < origins.count; i++)
        if (!map_get(held, origins.items[i])) {
            map_put(t->arena, held, origins.items[i], origins.items[i]);
            mark_contents(t, held, origins.items[i]);
        }
}

static bool is_moved(move_list moves, const struct operand *variable) {
    for (size_t i = 0; i < moves.count; i++)
        if (moves.items[i].variable == variable)
            return !moves.items[i].home->is_ruled_out;
    return false;
}

/* All that can be reached from the references that stay as they are. */
static struct map find_held(struct translator *t, const struct code_block *header,
                            const struct operand *slots, move_list moves) {
    struct map held = {0};
    for (const struct frame *frame = t->frame; frame; frame = frame->caller) {
        const struct operand *variables = frame == t->frame ? slots : frame->slots;
        const uint64_t *live = frame == t->frame ? header->live : live_variables(t, frame);
        for (size_t slot = 0; slot < frame->slot_count; slot++)
            if (is_live(frame, live, slot) && !is_moved(moves, &variables[slot]))
                mark_held(t, &held, variables[slot].origins);
    }
    return held;
}

static bool shares_object(const struct map *held, move_list moves, struct move move) {
    origin_set origins = move.variable->origins;
    for (size_t i = 0; i < origins.count; i++) {
        if (map_get(held, origins.items[i]))
            return true;
        for (size_t m = 0; m < moves.count; m++)
            if (moves.items[m].home != move.home &&
                set_has(moves.items[m].variable->origins, origins.items[i]))
                return true;
    }
    return map_get(held, move.home->origin);
}

/* ---- Which variables move ---- */

static void rule_out(struct translator *t, struct home *home) {
    home->is_ruled_out = true;
    t->round.learned |= *OF_ROUND(t, bool, home, "used");
}

static bool fits_home(struct translator *t, struct operand variable, struct home *home) {
    for (size_t i = 0; i < variable.origins.count; i++) {
        const struct origin *origin = variable.origins.items[i];
        if (!origin->is_movable)
            return false;
        if (!home->origin)
            home->origin = add_storage_like(t, origin);
        if (origin->class != home->origin->class || origin->length != home->origin->length)
            return false;
    }
    return variable.origins.count;
}

static move_list find_moves(struct translator *t, const struct code_block *header,
                            struct operand *slots) {
    move_list moves = {0};
    for (size_t slot = 0; slot < t->frame->local_count; slot++) {
        if (slots[slot].type != 'L' || !bits_has(header->live, slot) ||
            !bits_has(header->loop_stores, slot))
            continue;
        const void *variable = FACT(t, char, FACT(t, char, t->frame->context, header), "homes");
        struct home *home = FACT(t, struct home, variable, KEY(slot));
        if (home->is_ruled_out)
            continue;
        if (fits_home(t, slots[slot], home))
            LIST_PUSH(t->arena, moves, (struct move){&slots[slot], home});
        else
            rule_out(t, home);
    }
    return moves;
}

/* Returns whether it found any: what such a variable holds may in turn stop another. */
static bool rule_out_shared(struct translator *t, const struct code_block *header,
                            const struct operand *slots, move_list moves) {
    struct map held = find_held(t, header, slots, moves);
    bool found = false;
    for (size_t m = 0; m < moves.count; m++)
        if (!moves.items[m].home->is_ruled_out && shares_object(&held, moves, moves.items[m])) {
            rule_out(t, moves.items[m].home);
            found = true;
        }
    return found;
}

/* ---- Moving ---- */

struct pending_store {
    struct cell *cell;
    LLVMValueRef position;
    struct operand value;
};
typedef LIST(struct pending_store) store_list;

static struct operand read_any(struct translator *t, struct operand reference,
                               const struct field *field, LLVMValueRef position) {
    struct operand result = {0};
    for (size_t i = 0; i < reference.origins.count; i++) {
        const struct origin *origin = reference.origins.items[i];
        struct operand value = read_cell(t, cell_of(origin, field), position);
        if (i)
            value.value = choose(t, has_origin(t, reference, origin), value.value, result.value);
        result = value;
    }
    spend(t, 2 * reference.origins.count);
    return result;
}

static void read_object(struct translator *t, struct move move, store_list *stores) {
    const struct origin *home = move.home->origin;
    for (size_t c = 0; c < home->cells.count; c++) {
        struct cell *cell = home->cells.items[c];
        for (uint32_t i = 0; i < (cell->field ? 1 : cell->length); i++) {
            LLVMValueRef position = cell->field ? NULL : const_i32(t->unit, i);
            struct operand value = read_any(t, *move.variable, cell->field, position);
            LIST_PUSH(t->arena, *stores, (struct pending_store){cell, position, value});
        }
    }
}

void move_carried_objects(struct translator *t, const struct code_block *header,
                          struct operand *slots) {
    move_list moves = find_moves(t, header, slots);
    for (bool changed = moves.count; changed;)
        changed = rule_out_shared(t, header, slots, moves);

    /* All are read before any is written, since two variables may swap. */
    store_list stores = {0};
    for (size_t m = 0; m < moves.count; m++) {
        struct move move = moves.items[m];
        if (move.home->is_ruled_out)
            continue;
        *OF_ROUND(t, bool, move.home, "used") = true;
        if (only_origin(*move.variable) != move.home->origin)
            read_object(t, move, &stores);
        *move.variable = reference_to(t, move.home->origin);
    }
    for (size_t s = 0; s < stores.count; s++)
        write_cell(t, stores.items[s].cell, stores.items[s].position, stores.items[s].value);
}
