#include "backend/cuda/chains.h"

#include <stdlib.h>
#include <string.h>

enum { CALLS_WORTH_A_GRAPH = 32 }; /* take about as long as making one */

struct graph {
    cu_graph source; /* which names the nodes */
    cu_replay replay;
    struct node {
        cu_node handle;
        struct call call; /* as the driver has it */
    } nodes[];
};

static struct cu_kernel_call describe(const struct call *call, void **parameters) {
    for (size_t i = 0; i < call->word_count; i++)
        parameters[i] = (void *)&call->words[i];
    struct cu_kernel_call described = {
        .function = call->function, .shared_bytes = call->shared_bytes, .parameters = parameters};
    memcpy(described.grid, call->grid, sizeof call->grid);
    memcpy(described.block, call->block, sizeof call->block);
    return described;
}

cu_result call_start(const struct call *call, cu_stream stream) {
    void *parameters[MOST_CALL_WORDS];
    return cu.launch(call->function, call->grid[0], call->grid[1], call->grid[2], call->block[0],
                     call->block[1], call->block[2], call->shared_bytes, stream,
                     describe(call, parameters).parameters, NULL);
}

static cu_result build(struct graph *graph, const struct call *calls, size_t count) {
    void *parameters[MOST_CALL_WORDS];
    CU_TRY(cu.create_graph(&graph->source, 0));
    for (size_t i = 0; i < count; i++) {
        struct node *node = &graph->nodes[i];
        struct cu_kernel_call described = describe(&calls[i], parameters);
        CU_TRY(cu.add_kernel_node(&node->handle, graph->source, i ? &node[-1].handle : NULL,
                                  i ? 1 : 0, &described));
        memcpy(&node->call, &calls[i], call_bytes(&calls[i]));
    }
    return cu.create_replay(&graph->replay, graph->source, 0);
}

/* Replays that are already in a stream keep their arguments. */
static cu_result update(struct graph *graph, const struct call *calls, size_t count) {
    void *parameters[MOST_CALL_WORDS];
    for (size_t i = 0; i < count; i++) {
        struct node *node = &graph->nodes[i];
        if (memcmp(&node->call, &calls[i], call_bytes(&calls[i])) == 0)
            continue;
        struct cu_kernel_call described = describe(&calls[i], parameters);
        CU_TRY(cu.set_kernel_node(graph->replay, node->handle, &described));
        memcpy(&node->call, &calls[i], call_bytes(&calls[i]));
    }
    return CU_SUCCESS;
}

/* The driver keeps a replay until it has run. */
static void forget(struct chain *chain) {
    if (chain->graph && chain->graph->replay)
        cu.destroy_replay(chain->graph->replay);
    if (chain->graph && chain->graph->source)
        cu.destroy_graph(chain->graph->source);
    free(chain->graph);
    *chain = (struct chain){0};
}

static struct chain *find_or_add(struct chains *chains, const struct call *calls, size_t count) {
    struct chain wanted = {.count = count};
    for (size_t i = 0; i < count; i++)
        wanted.functions[i] = calls[i].function;
    struct chain *stalest = chains->known;
    for (struct chain *chain = chains->known; chain < chains->known + KNOWN_CHAINS; chain++) {
        if (chain->count == count && memcmp((void *)chain->functions, (void *)wanted.functions,
                                            sizeof wanted.functions) == 0)
            return chain;
        if (chain->last_use < stalest->last_use)
            stalest = chain;
    }
    forget(stalest);
    *stalest = wanted;
    return stalest;
}

static bool make_graph(struct chain *chain, const struct call *calls) {
    chain->graph = calloc(1, sizeof *chain->graph + chain->count * sizeof(struct node));
    return chain->graph && build(chain->graph, calls, chain->count) == CU_SUCCESS;
}

bool chains_replay(struct chains *chains, const struct call *calls, size_t count,
                   cu_stream stream) {
    if (count < 2)
        return false;
    struct chain *chain = find_or_add(chains, calls, count);
    chain->last_use = ++chains->uses;
    chain->calls_to_save += count - 1;
    if (chain->calls_to_save < CALLS_WORTH_A_GRAPH)
        return false;
    bool is_ready =
        chain->graph ? update(chain->graph, calls, count) == CU_SUCCESS : make_graph(chain, calls);
    if (is_ready && cu.launch_replay(chain->graph->replay, stream) == CU_SUCCESS)
        return true;
    forget(chain);
    return false;
}

void chains_forget(struct chains *chains, cu_function function) {
    for (struct chain *chain = chains->known; chain < chains->known + KNOWN_CHAINS; chain++)
        for (size_t i = 0; i < chain->count; i++)
            if (chain->functions[i] == function)
                forget(chain);
}
