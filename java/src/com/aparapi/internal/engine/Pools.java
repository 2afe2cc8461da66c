package com.aparapi.internal.engine;

import com.aparapi.internal.engine.Schema.ColumnShape;
import com.aparapi.internal.engine.Schema.RootShape;
import com.aparapi.internal.parallel.OtherThreads;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.ConcurrentModificationException;
import java.util.HashMap;
import java.util.List;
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
    // The kinds of need, as in src/front/jvm/program.h. A plan has a kind, an id and changes for each need.
    private static final int ROOT = 0;
    private static final int COLUMN = 1;
    private static final int ROWS = 2;
    private static final int OFFSETS = 3;
    private static final int INDEXES = 4;
    private static final int STRIDE = 8;
    private static final int IDENTITY = 9;
    private static final int APART = 10;
    private static final int NEED_SIZE = 3;

    /** More atomics than this are resident in explicit mode from the start. */
    private static final int MANY_ATOMICS = 65536;

    final RowPlacement rows;
    /** Of the latest launch that bound any: when that began, and the time that went into the pools. */
    long boundAt;
    long nanos;
    boolean hasClaimedAtomics;
    /** Some rows or atomics move only by put and get, or will from the next launch on. */
    boolean mayHaveResidents;

    private final Schema schema;
    private final long instance;
    /** The latest object of every root that a program has used, so that entry points share one graph. */
    private final Map<RootShape, Object> roots = new HashMap<>();
    private final AtomicClaims claims = new AtomicClaims();
    private Set<Object> movedByProgram;
    private Graph graph;
    /** The graph before that, for programs that swap two arrays between launches. */
    private Reference<Graph> spare = new WeakReference<>(null);
    private boolean isBound;
    private boolean hasLostRace;

    Pools(KernelClass kernelClass, long instance) {
        rows = new RowPlacement(kernelClass.rowHabits);
        schema = kernelClass.schema;
        this.instance = instance;
    }

    /**
     * Called by the native library before a launch. Takes the objects of the needs that have one, and replaces them by
     * the needs' arrays. Returns each need's number, which for rows is their count, and for another array 1 if it is
     * resident, and then 1 if the launch should be tentative; or null if the program is not for these objects after
     * all, and the schema has a new version or the rows another placement.
     */
    int[] bind(int version, int[] plan, Object[] objects, boolean explicit) throws EngineException {
        boundAt = System.nanoTime();
        isBound = true;
        hasLostRace = false;
        try {
            int[] numbers = fill(version, plan, objects, explicit);
            hasClaimedAtomics = !claims.isEmpty();
            nanos = System.nanoTime() - boundAt;
            return numbers;
        } catch (OutOfMemoryError e) {
            retireGraph();
            throw new OutOfMemoryError("no room in the Java heap for a kernel's copy of the rows and objects' "
                    + "fields that it uses. Flat arrays need none");
        }
    }

    private int[] fill(int version, int[] plan, Object[] objects, boolean explicit) throws EngineException {
        claims.release();
        if (graph != null && graph.version != version) {
            retire();
        }
        takeRoots(plan, objects);
        if (graph == null || !graph.isCurrent(roots)) {
            replaceGraph();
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
                mayHaveResidents = true;
                graph.makeResident(graph.pool(root.getKey().pool.id));
            }
        }
        if (rows.adaptTo(graph.pools())) {
            return null;
        }
        claimAtomics(plan);
        int[] numbers = new int[objects.length + 1];
        // Before gathering, since a thread could change an atomic after that and then end.
        numbers[objects.length] = hasUnmergeableChanges(plan) && OtherThreads.mayRun() ? 1 : 0;
        gatherColumns(plan);
        for (int i = 0; i < objects.length; i++) {
            numbers[i] = provide(plan, i, objects, explicit);
        }
        return numbers;
    }

    private void takeRoots(int[] plan, Object[] objects) {
        for (int i = 0; i < objects.length; i++) {
            if (plan[NEED_SIZE * i] == ROOT) {
                roots.put(schema.shape(plan[NEED_SIZE * i + 1], RootShape.class), objects[i]);
            }
        }
    }

    /** For the native library: whether the needs lead to the same objects as in a recent launch. */
    boolean isCurrent(int[] plan, Object[] objects) {
        takeRoots(plan, objects);
        Graph other = spare.get();
        return graph != null && graph.isCurrent(roots) || other != null && other.isCurrent(roots);
    }

    private void replaceGraph() throws EngineException {
        Graph other = spare.get();
        Graph old = graph == null || graph.hasResidents() || graph.hasRoots(roots) ? null : graph;
        retireGraph();
        spare = new WeakReference<>(old);
        graph = other != null && other.isCurrent(roots) ? other : new Graph(schema, roots);
    }

    /** The pool whose members a need changes, or null. */
    private Pool changedPool(int[] plan, int at) {
        if (plan[at + 2] == 0 || plan[at] != COLUMN && plan[at] != ROWS) {
            return null;
        }
        return graph.pool(plan[at] == ROWS ? plan[at + 1] : schema.shape(plan[at + 1], ColumnShape.class).pool.id);
    }

    private void gatherColumns(int[] plan) {
        for (Pool pool : graph.pools()) {
            List<Column> stale = new ArrayList<>();
            for (int at = 0; at < plan.length; at += NEED_SIZE) {
                Column column = plan[at] == COLUMN ? graph.column(plan[at + 1]) : null;
                if (column != null && column.shape.pool == pool.shape && column.prepare(plan[at + 2])) {
                    stale.add(column);
                }
            }
            if (!stale.isEmpty()) {
                Column.gather(stale, 0, pool.count);
            }
        }
    }

    private void requireIdentities(int[] plan, Object[] objects) {
        for (int at = 0; at < plan.length; at += NEED_SIZE) {
            Pool pool = plan[at] == IDENTITY ? graph.pool(plan[at + 1]) : changedPool(plan, at);
            if (pool != null) {
                graph.requireIdentity(pool);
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
            Pool pool = changedPool(plan, at);
            if (pool != null) {
                claims.add(pool);
            }
        }
        claims.take();
    }

    private boolean hasUnmergeableChanges(int[] plan) {
        for (int at = 0; !claims.isEmpty() && at < plan.length; at += NEED_SIZE) {
            if (plan[at] == COLUMN && plan[at + 2] != 0 && !AtomicMerge.canMerge(plan[at + 2])) {
                return true;
            }
        }
        return false;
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
                return pool.index(pool.numberOf(objects[need]), rows.isInPlace());
            case COLUMN:
                Column column = graph.column(id);
                column.beforeLaunch(plan[NEED_SIZE * need + 2] != 0);
                objects[need] = column.values;
                return column.isResident ? 1 : 0;
            case ROWS:
            case OFFSETS:
                objects[need] = graph.pool(id).members;
                return graph.pool(id).count;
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

    /** For the native library, after a tentative launch. If it returns false, no object gets the launch's results. */
    boolean commitAtomics() {
        AtomicCommit.Outcome outcome = AtomicCommit.of(graph.unmergeableColumns());
        hasLostRace = outcome == AtomicCommit.Outcome.PARTLY_DONE;
        if (outcome != AtomicCommit.Outcome.DONE) {
            graph.dropResults();
        }
        return outcome == AtomicCommit.Outcome.DONE;
    }

    /** Must follow every launch. Returns whether it bound any pools. */
    boolean afterLaunch() throws EngineException {
        if (!isBound) {
            return false;
        }
        isBound = false;
        long start = System.nanoTime();
        try {
            if (graph != null && !graph.afterLaunch() || hasLostRace) {
                String problem = "another thread changed an atomic while the kernel used the results of its own "
                        + "changes, or changed it in several ways. It has kept that thread's value. An "
                        + "AtomicIntegerArray can be shared so on the CPU, and any atomic in mode JTP";
                throw new EngineException(problem, new ConcurrentModificationException(problem));
            }
        } finally {
            claims.release();
        }
        nanos += System.nanoTime() - start;
        return true;
    }

    /** A put or a get, of an array of any kind. */
    void copy(boolean toDevice, Object array, int offset, int count) throws EngineException {
        if (array instanceof Object[]) {
            // Arrays hash by identity.
            movedByProgram = movedByProgram == null ? Collections.newSetFromMap(new WeakHashMap<>()) : movedByProgram;
            movedByProgram.add(array);
            mayHaveResidents = true;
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
        spare.clear();
        roots.clear();
    }

    private void retireGraph() throws EngineException {
        if (graph != null) {
            graph.retire(instance);
            graph = null;
        }
    }
}
