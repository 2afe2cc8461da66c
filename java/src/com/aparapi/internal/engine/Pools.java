package com.aparapi.internal.engine;

import com.aparapi.internal.engine.Schema.RootShape;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The jagged arrays and objects of one kernel, laid out as the flat arrays that its programs need.
 *
 * <p>They are gathered before each launch and written back after it. Programs written for Aparapi count on that even
 * in explicit mode, so there an array of arrays or of atomics is resident only from its first put or get.
 */
final class Pools {
    // The kinds of need, as in src/front/jvm/program.h. A plan has a kind, an id and a flag for each need.
    private static final int ROOT = 0;
    private static final int COLUMN = 1;
    private static final int INDEXES = 2;
    private static final int STRIDE = 5;
    private static final int IDENTITY = 6;
    private static final int APART = 7;
    private static final int NEED_SIZE = 3;

    /** More atomics than this are resident in explicit mode from the start. */
    private static final int MANY_ATOMICS = 65536;

    private final Schema schema;
    private final long instance;
    /** The latest object of every root that a program has used, so that entry points share one graph. */
    private final Map<RootShape, Object> roots = new HashMap<>();
    private final AtomicClaims claims = new AtomicClaims();
    private Set<Object> movedByProgram;
    private Graph graph;

    Pools(Schema schema, long instance) {
        this.schema = schema;
        this.instance = instance;
    }

    /**
     * Called by the native library before a launch. Takes the objects of the needs that have one, and replaces them by
     * the needs' arrays. Returns each need's number, which for an array is 1 if it is resident; or null if the program
     * is not for these objects after all, and the schema has a new version.
     */
    int[] bind(int version, int[] plan, Object[] objects, boolean explicit) throws EngineException {
        claims.release();
        if (graph != null && graph.version != version) {
            retire();
        }
        for (int i = 0; i < objects.length; i++) {
            if (plan[NEED_SIZE * i] == ROOT) {
                roots.put(schema.shape(plan[NEED_SIZE * i + 1], RootShape.class), objects[i]);
            }
        }
        if (graph == null || !graph.isCurrent(roots)) {
            retireGraph();
            graph = new Graph(schema, roots);
        }
        if (schema.version() == version) {
            requireIdentities(plan, objects);
        }
        if (schema.version() != version) {
            retire();
            return null;
        }
        for (Map.Entry<RootShape, Object> root : roots.entrySet()) {
            if (explicit && isResident(root.getValue())) {
                graph.makeResident(graph.pool(root.getKey().pool.id));
            }
        }
        claimAtomics(plan);
        int[] numbers = new int[objects.length];
        for (int i = 0; i < objects.length; i++) {
            numbers[i] = provide(plan, i, objects, explicit);
        }
        return numbers;
    }

    private void requireIdentities(int[] plan, Object[] objects) {
        for (int at = 0; at < plan.length; at += NEED_SIZE) {
            if (plan[at] == IDENTITY) {
                graph.requireIdentity(graph.pool(plan[at + 1]));
            } else if (plan[at] == COLUMN && plan[at + 2] != 0) {
                graph.requireIdentity(graph.pool(graph.column(plan[at + 1]).shape.pool.id));
            }
        }
        for (int at = 0; at < plan.length; at += NEED_SIZE) {
            if (plan[at] == APART) {
                graph.requireApart(objects[at / NEED_SIZE], plan[at + 2] != 0);
            }
        }
    }

    private void claimAtomics(int[] plan) {
        for (int at = 0; at < plan.length; at += NEED_SIZE) {
            if (plan[at] == COLUMN && plan[at + 2] != 0) {
                claims.add(graph.pool(graph.column(plan[at + 1]).shape.pool.id));
            }
        }
        claims.take();
    }

    private boolean isResident(Object root) {
        return root instanceof AtomicInteger[] && ((Object[]) root).length > MANY_ATOMICS
                || movedByProgram != null && root instanceof Object[] && movedByProgram.contains(root);
    }

    private int provide(int[] plan, int need, Object[] objects, boolean explicit) {
        int kind = plan[NEED_SIZE * need];
        int id = plan[NEED_SIZE * need + 1];
        switch (kind) {
            case ROOT:
                Pool pool = graph.pool(schema.shape(id, RootShape.class).pool.id);
                return pool.start(pool.numberOf(objects[need]));
            case COLUMN:
                Column column = graph.column(id);
                column.beforeLaunch(plan[NEED_SIZE * need + 2] != 0);
                objects[need] = column.values;
                return column.isResident ? 1 : 0;
            case STRIDE:
                return graph.link(id).stride();
            case IDENTITY:
            case APART:
                return 0;
            default:
                objects[need] = graph.link(id).table(Link.Table.values()[kind - INDEXES]);
                return explicit ? 1 : 0;
        }
    }

    /** Must follow every bind. */
    void afterLaunch() {
        try {
            if (graph != null) {
                graph.afterLaunch();
            }
        } finally {
            claims.release();
        }
    }

    /** A put or a get, of an array of any kind. */
    void copy(boolean toDevice, Object array, int offset, int count) throws EngineException {
        if (array instanceof Object[]) {
            // Arrays hash by identity.
            movedByProgram = movedByProgram == null ? Collections.newSetFromMap(new WeakHashMap<>()) : movedByProgram;
            movedByProgram.add(array);
        } else {
            Native.copy(instance, toDevice, array, offset, count);
        }
        if (graph != null) {
            graph.copy(instance, toDevice, array, offset, count);
        }
    }

    /** Brings the objects up to date, and lets go of them. */
    void retire() throws EngineException {
        retireGraph();
        roots.clear();
    }

    private void retireGraph() throws EngineException {
        if (graph != null) {
            graph.retire(instance);
            graph = null;
        }
    }
}
