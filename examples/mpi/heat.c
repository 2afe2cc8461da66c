/* Heat spreads over a plate whose rows are shared out among MPI ranks. Each rank keeps its strip on
 * its device, between two rows that mirror its neighbours' edges. Only those rows cross to the host
 * at each step, by partial get and put. Rank 0 checks the whole plate against a plain loop. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <weft.h>

enum { WIDTH = 512, HEIGHT = 500, STEPS = 200 };

typedef float row[WIDTH];

static float next_heat(const float *above, const float *here, const float *below, int x) {
    return here[x] + 0.2f * (above[x] + below[x] + here[x - 1] + here[x + 1] - 4 * here[x]);
}

WEFT_KERNEL void diffuse(const row *now, row *next) {
    int x = weft_global_id(0), y = weft_global_id(1);
    next[y][x] = next_heat(now[y - 1], now[y], now[y + 1], x);
}

static void stop(const char *problem) {
    fprintf(stderr, "heat: %s\n", problem);
    MPI_Abort(MPI_COMM_WORLD, 1);
    exit(1);
}

static void check(weft_status status) {
    if (status != WEFT_OK)
        stop(weft_last_error());
}

/* Rows of the plate as it starts. Rows -1 and HEIGHT, and the outer columns, never change. */
static row *first_rows(int first, int count) {
    row *rows = malloc(count * sizeof(row));
    if (!rows)
        stop("out of memory");
    for (int y = 0; y < count; y++)
        for (int x = 0; x < WIDTH; x++)
            rows[y][x] = (float)((x / 16 + (first + y + 1) / 10) % 5 * 25);
    return rows;
}

static int first_row_of(int rank, int ranks) {
    return HEIGHT * rank / ranks;
}

struct strip {
    row *rows; /* 1 to `height` are this rank's own */
    int height;
    weft_buffer *buffer;
};

static struct strip create_strip(int first, int height) {
    struct strip strip = {first_rows(first - 1, height + 2), height, NULL};
    check(weft_buffer_create(weft_array(strip.rows, height + 2), &strip.buffer));
    return strip;
}

/* Sends row `edge` to one neighbour, and takes row `mirror` from the other. */
static void pass_row(struct strip strip, int edge, int to, int mirror, int from) {
    if (to != MPI_PROC_NULL)
        check(weft_get_part(strip.buffer, edge, 1));
    MPI_Sendrecv(strip.rows[edge], WIDTH, MPI_FLOAT, to, 0, strip.rows[mirror], WIDTH, MPI_FLOAT,
                 from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (from != MPI_PROC_NULL)
        check(weft_put_part(strip.buffer, mirror, 1));
}

/* Returns the strip's rows after the last step. */
static row *simulate(int rank, int ranks, int first, int height) {
    int above = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    int below = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;
    struct strip strips[] = {create_strip(first, height), create_strip(first, height)};
    weft_range inside = weft_origin(weft_range(WIDTH - 2, height), 1, 1);
    for (int step = 0; step < STEPS; step++) {
        struct strip now = strips[step % 2], next = strips[1 - step % 2];
        check(weft_run(diffuse, inside, now.buffer, next.buffer));
        pass_row(next, 1, above, height + 1, below);
        pass_row(next, height, below, 0, above);
    }
    check(weft_get(strips[STEPS % 2].buffer));
    weft_buffer_free(strips[0].buffer);
    weft_buffer_free(strips[1].buffer);
    free(strips[1 - STEPS % 2].rows);
    return strips[STEPS % 2].rows;
}

static void check_against_plain_loop(const void *plate) {
    row *plates[] = {first_rows(-1, HEIGHT + 2), first_rows(-1, HEIGHT + 2)};
    for (int step = 0; step < STEPS; step++) {
        row *now = plates[step % 2], *next = plates[1 - step % 2];
        for (int y = 1; y <= HEIGHT; y++)
            for (int x = 1; x < WIDTH - 1; x++)
                next[y][x] = next_heat(now[y - 1], now[y], now[y + 1], x);
    }
    if (memcmp(plate, (const void *)plates[STEPS % 2][1], HEIGHT * sizeof(row)) != 0)
        stop("the ranks' plate differs from the plain loop's");
    free(plates[0]);
    free(plates[1]);
}

int main(int argc, char **argv) {
    static row plate[HEIGHT];
    static int starts[HEIGHT], counts[HEIGHT];
    int threading, rank, ranks;
    /* Weft has threads of its own, which never call MPI. */
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (ranks > HEIGHT)
        stop("there are more ranks than rows");
    for (int i = 0; i < ranks; i++) {
        starts[i] = first_row_of(i, ranks) * WIDTH;
        counts[i] = first_row_of(i + 1, ranks) * WIDTH - starts[i];
    }

    row *rows = simulate(rank, ranks, starts[rank] / WIDTH, counts[rank] / WIDTH);
    MPI_Gatherv(rows[1], counts[rank], MPI_FLOAT, plate, counts, starts, MPI_FLOAT, 0,
                MPI_COMM_WORLD);
    free(rows);
    if (rank == 0) {
        check_against_plain_loop(plate);
        printf("%d steps on %d ranks give the plain loop's plate, bit for bit\n", STEPS, ranks);
    }
    MPI_Finalize();
    return 0;
}
