package com.aparapi.internal.engine;

import com.aparapi.internal.engine.Schema.ColumnShape;
import com.aparapi.internal.engine.Schema.LinkShape;
import com.aparapi.internal.engine.Schema.PoolShape;
import com.aparapi.internal.engine.Schema.RootShape;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The pools of all that a schema's links reach from some roots. It serves until a reference among them changes. */
final class Graph {
    /** The schema's version when the graph was built. If building it changed that, it is of no use. */
    final int version;

    private final Schema schema;
    private final int linkCount;
    private final Map<RootShape, Object> roots;
    private final List<Pool> pools = new ArrayList<>();
    private final List<Link> links = new ArrayList<>();
    /** Pools, links and columns, by the ids of their shapes. */
    private final Map<Integer, Object> parts = new HashMap<>();
    private boolean hasChanged;

    Graph(Schema schema, Map<RootShape, Object> roots) throws EngineException {
        this.schema = schema;
        this.roots = new HashMap<>(roots);
        synchronized (schema) {
            version = schema.version();
            linkCount = schema.linkCount();
            for (Map.Entry<RootShape, Object> root : roots.entrySet()) {
                addPool(root.getKey().pool).add(root.getValue());
            }
            followLinks();
        }
    }

    private Pool addPool(PoolShape shape) {
        if (!parts.containsKey(shape.id)) {
            Pool pool = new Pool(shape);
            parts.put(shape.id, pool);
            pools.add(pool);
            for (LinkShape linkShape : shape.links) {
                Link link = new Link(linkShape, pool);
                parts.put(linkShape.id, link);
                links.add(link);
                pool.links.add(link);
                for (Class<?> target : linkShape.targets) {
                    link.targets.add(addPool(schema.targetOf(linkShape, target)));
                }
            }
        }
        return pool(shape.id);
    }

    private void followLinks() throws EngineException {
        for (boolean isDone = false; !isDone && schema.version() == version;) {
            isDone = true;
            for (Link link : links) {
                isDone &= link.isFollowed();
                if (schema.version() == version) {
                    link.follow(schema);
                }
            }
        }
        boolean isComplete = schema.version() == version;
        for (Link link : links) {
            if (isComplete && schema.isRegular(link.shape) && !link.isRegular()) {
                schema.allowAnyOrder(link.shape);
            }
        }
        for (Pool pool : pools) {
            if (pool.longest > pool.shape.lengthLimit) {
                schema.allowLength(pool.shape, pool.longest);
            }
        }
    }

    List<Pool> pools() { return pools; }
    Pool pool(int id) { return (Pool) parts.get(id); }
    Link link(int id) { return (Link) parts.get(id); }

    Column column(int id) {
        Column column = (Column) parts.get(id);
        if (column == null) {
            ColumnShape shape = schema.shape(id, ColumnShape.class);
            column = new Column(shape, pool(shape.pool.id));
            pool(shape.pool.id).columns.add(column);
            parts.put(id, column);
        }
        return column;
    }

    boolean hasRoots(Map<RootShape, Object> wanted) {
        for (Map.Entry<RootShape, Object> root : wanted.entrySet()) {
            if (roots.get(root.getKey()) != root.getValue()) {
                return false;
            }
        }
        return true;
    }

    boolean isCurrent(Map<RootShape, Object> wanted) {
        if (hasChanged || version != schema.version() || linkCount != schema.linkCount() || !hasRoots(wanted)) {
            return false;
        }
        for (Link link : links) {
            if (!link.pool.isResident && !link.isCurrent()) {
                return false;
            }
        }
        return true;
    }

    // ---- Keeping objects to one pool: where that fails, their type is shared from then on ----

    void requireIdentity(Pool pool) {
        if (pool.needsIdentity || pool.shape.type == Schema.STATIC) {
            return;
        }
        pool.needsIdentity = true;
        for (Pool other : pools) {
            if (other != pool && other.shape.type == pool.shape.type && pool.overlaps(other)) {
                schema.share(pool.shape.type);
            }
        }
    }

    /** For an array that is used in place. */
    void requireApart(Object array, boolean needsIdentity) {
        for (Pool pool : pools) {
            if ((needsIdentity || pool.needsIdentity) && pool.shape.type.isInstance(array)
                    && pool.numberOf(array) >= 0) {
                schema.share(pool.shape.type);
            }
        }
    }

    // ---- Explicit mode ----

    boolean hasResidents() {
        for (Pool pool : pools) {
            if (pool.isResident) {
                return true;
            }
        }
        return false;
    }

    /** Of the rows or atomics under a root. */
    void makeResident(Pool pool) {
        if (!pool.shape.isShared && !pool.isResident) {
            pool.isResident = true;
            for (Link link : pool.links) {
                for (Pool target : link.targets) {
                    makeResident(target);
                }
            }
        }
    }

    /** Moves part of an array, if that is resident in a pool. */
    void copy(long instance, boolean toDevice, Object array, int offset, int count) throws EngineException {
        for (Pool pool : pools) {
            int member = pool.isResident && pool.holdsArrays ? pool.numberOf(array) : -1;
            if (member < 0) {
                continue;
            }
            for (Column column : pool.columns) {
                if (column.isResident) {
                    column.copyPart(instance, toDevice, member, offset, count);
                }
            }
            for (Link link : pool.links) {
                for (Pool target : link.targets) {
                    BitSet chosen = new BitSet();
                    choose(link, member, offset, offset + count, target, chosen, toDevice);
                    copyMembers(instance, toDevice, target, chosen);
                }
            }
        }
    }

    /** Notes the members of `target` that some elements of an array are now. A put also takes new elements. */
    private void choose(Link link, int member, int from, int to, Pool target, BitSet chosen, boolean toDevice) {
        Object[] elements = (Object[]) link.pool.members[member];
        for (int element = from; element < to; element++) {
            boolean isCurrent = link.isCurrent(member, element);
            hasChanged |= toDevice && !isCurrent;
            if (elements[element] != null && elements[element].getClass() == target.shape.type) {
                int number = isCurrent ? link.numberAt(member, element) : target.numberOf(elements[element]);
                if (number >= 0) {
                    chosen.set(number);
                }
            }
        }
    }

    private void copyMembers(long instance, boolean toDevice, Pool pool, BitSet members) throws EngineException {
        for (Column column : pool.columns) {
            for (int from = members.nextSetBit(0); column.isResident && from >= 0;) {
                int to = members.nextClearBit(from);
                column.copy(instance, toDevice, from, to);
                from = members.nextSetBit(to);
            }
        }
        for (Link link : pool.links) {
            for (Pool target : link.targets) {
                BitSet chosen = new BitSet();
                for (int member = members.nextSetBit(0); member >= 0; member = members.nextSetBit(member + 1)) {
                    choose(link, member, 0, pool.length(member), target, chosen, toDevice);
                }
                copyMembers(instance, toDevice, target, chosen);
            }
        }
    }

    // ---- A launch's results ----

    List<Column> unmergeableColumns() {
        List<Column> found = new ArrayList<>();
        for (Pool pool : pools) {
            for (Column column : pool.columns) {
                if (column.isUnmergeable()) {
                    found.add(column);
                }
            }
        }
        return found;
    }

    void dropResults() {
        for (Pool pool : pools) {
            for (Column column : pool.columns) {
                column.afterLaunch();
            }
        }
    }

    /** False if a change to an atomic could not be reconciled with another thread's. */
    boolean afterLaunch() {
        boolean isReconciled = true;
        for (Pool pool : pools) {
            List<Column> changed = new ArrayList<>();
            for (Column column : pool.columns) {
                if (column.afterLaunch()) {
                    changed.add(column);
                }
            }
            isReconciled &= changed.isEmpty() || Column.scatter(changed, 0, pool.count);
        }
        return isReconciled;
    }

    /** Fetches what the members lack, and frees the engine's copies. */
    void retire(long instance) throws EngineException {
        for (Pool pool : pools) {
            for (Column column : pool.columns) {
                if (column.isResident && column.isAhead) {
                    column.copy(instance, false, 0, pool.count);
                }
                if (column.isResident) {
                    Native.forget(instance, column.values);
                }
            }
        }
        for (Link link : links) {
            link.forget(instance);
        }
    }
}
