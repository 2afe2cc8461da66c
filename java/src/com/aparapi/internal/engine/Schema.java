package com.aparapi.internal.engine;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * The pools, roots, columns and links that the programs of one kernel class use (src/front/jvm/program.h has the
 * model), and what their kernels' objects have been seen to be like.
 *
 * <p>It starts by assuming the best: that each root and link has a pool of its own, and that links are regular. Each
 * time that the objects prove otherwise it gets a new version, for which the programs are translated again. Its lock
 * guards all the shapes in it.
 */
final class Schema {
    static final class PoolShape {
        final int id;
        final Class<?> type;
        /** The pool whose link leads here, if that is the only way. */
        final PoolShape parent;
        /** Whether it takes every object of its type. */
        final boolean isShared;
        final List<LinkShape> links = new ArrayList<>();
        /** The longest array that programs have room to copy. */
        int lengthLimit = Integer.MAX_VALUE;

        PoolShape(int id, Class<?> type, PoolShape parent, boolean isShared) {
            this.id = id;
            this.type = type;
            this.parent = parent;
            this.isShared = isShared;
        }
    }

    /** A column, or what a link has in common with one. */
    static class ColumnShape {
        final int id;
        final PoolShape pool;
        /** Null for the elements of arrays. */
        final FieldAccess field;

        ColumnShape(int id, PoolShape pool, Field field) {
            this.id = id;
            this.pool = pool;
            this.field = field == null ? null : new FieldAccess(field);
        }
    }

    static final class LinkShape extends ColumnShape {
        final List<Class<?>> targets = new ArrayList<>();
        boolean isNullable;
        boolean isRegular = true;

        LinkShape(int id, PoolShape pool, Field field) {
            super(id, pool, field);
        }
    }

    static final class RootShape {
        final int id;
        final PoolShape pool;

        RootShape(int id, PoolShape pool) {
            this.id = id;
            this.pool = pool;
        }
    }

    /** The type of a pool that holds a static. */
    static final Class<?> STATIC = void.class;

    /** Each launch reads it, with no lock. */
    private final List<Object> shapes = new CopyOnWriteArrayList<>();
    private final Map<List<Object>, Integer> ids = new HashMap<>();
    private final Set<Class<?>> shared = new HashSet<>();
    private volatile int version;
    private volatile int linkCount;

    int version() { return version; }
    int linkCount() { return linkCount; }

    <T> T shape(int id, Class<T> kind) {
        return kind.cast(shapes.get(id));
    }

    /** The id that a key has, which is the next one if it is new. */
    private int idOf(Object... key) {
        Integer known = ids.putIfAbsent(Arrays.asList(key), shapes.size());
        return known == null ? shapes.size() : known;
    }

    /** `source` is a link, or a root's key. */
    private PoolShape poolFor(Object source, PoolShape parent, Class<?> type) {
        boolean isShared = shared.contains(type);
        int id = idOf(PoolShape.class, isShared ? null : source, type);
        if (id == shapes.size()) {
            shapes.add(new PoolShape(id, type, isShared ? null : parent, isShared));
        }
        return shape(id, PoolShape.class);
    }

    PoolShape targetOf(LinkShape link, Class<?> type) {
        return poolFor(link, link.pool, type);
    }

    // ---- Learning, with the lock held ----

    synchronized void share(Class<?> type) {
        shared.add(type);
        version++;
    }

    void addTarget(LinkShape link, Class<?> type) {
        link.targets.add(type);
        version++;
        // Lists and trees would otherwise need a pool for each level.
        for (PoolShape above = link.pool; above != null; above = above.parent) {
            if (above.type == type) {
                share(type);
            }
        }
    }

    void allowNull(LinkShape link) {
        link.isNullable = true;
        version++;
    }

    void allowAnyOrder(LinkShape link) {
        link.isRegular = false;
        version++;
    }

    void allowLength(PoolShape pool, int length) {
        pool.lengthLimit = Math.max(length, pool.lengthLimit + pool.lengthLimit / 2);
        version++;
    }

    boolean isRegular(LinkShape link) {
        return link.isRegular && !link.isNullable && link.targets.size() == 1 && !shared.contains(link.targets.get(0));
    }

    // ---- For the translator, as struct jvm_host has them ----

    synchronized boolean isShared(Class<?> type) {
        return shared.contains(type);
    }

    synchronized int[] findRoot(long key, Class<?> type) {
        PoolShape pool = poolFor(key, null, type == null ? STATIC : type);
        int id = idOf(RootShape.class, key, pool);
        if (id == shapes.size()) {
            shapes.add(new RootShape(id, pool));
        }
        return new int[] {id, pool.id, pool.isShared ? 0 : 1};
    }

    synchronized int findColumn(int pool, Field field) {
        int id = idOf(ColumnShape.class, pool, field);
        if (id == shapes.size()) {
            shapes.add(new ColumnShape(id, shape(pool, PoolShape.class), field));
        }
        return id;
    }

    synchronized int[] findLink(int pool, Field field) {
        int id = idOf(LinkShape.class, pool, field);
        if (id == shapes.size()) {
            LinkShape added = new LinkShape(id, shape(pool, PoolShape.class), field);
            shapes.add(added);
            added.pool.links.add(added);
            linkCount++;
        }
        LinkShape link = shape(id, LinkShape.class);
        int[] answer = Arrays.copyOf(new int[] {id, link.isNullable ? 1 : 0, isRegular(link) ? 1 : 0},
                3 + link.targets.size());
        for (int i = 0; i < link.targets.size(); i++) {
            answer[3 + i] = targetOf(link, link.targets.get(i)).id;
        }
        return answer;
    }

    synchronized int limitLength(int pool) {
        PoolShape shape = shape(pool, PoolShape.class);
        if (shape.lengthLimit == Integer.MAX_VALUE) {
            shape.lengthLimit = 0;
            version++;
        }
        return shape.lengthLimit;
    }

    Class<?> typeOfPool(int pool) {
        return shape(pool, PoolShape.class).type;
    }
}
