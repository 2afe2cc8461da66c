package com.aparapi.internal.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** A launch works on a copy of its atomics, so launches that write the same ones take turns. This is one kernel's. */
final class AtomicClaims {
    private static final Lock LOCK = new ReentrantLock();
    private static final Condition RELEASED = LOCK.newCondition();
    private static final List<Pool> TAKEN = new ArrayList<>();

    private final List<Pool> own = new ArrayList<>();

    /** Notes a pool that the launch writes. It must not change until {@link #release}. */
    void add(Pool pool) {
        Class<?> type = pool.shape.type;
        if ((AtomicInteger.class.isAssignableFrom(type) || AtomicLong.class.isAssignableFrom(type))
                && !pool.isResident) {
            own.add(pool);
        }
    }

    boolean isEmpty() {
        return own.isEmpty();
    }

    /** Takes all at once, so that two launches cannot wait for each other. */
    void take() {
        if (own.isEmpty()) {
            return;
        }
        LOCK.lock();
        try {
            while (isAnyTaken()) {
                RELEASED.awaitUninterruptibly();
            }
            TAKEN.addAll(own);
        } finally {
            LOCK.unlock();
        }
    }

    private boolean isAnyTaken() {
        for (Pool taken : TAKEN) {
            for (Pool pool : own) {
                if (pool.overlaps(taken)) {
                    return true;
                }
            }
        }
        return false;
    }

    void release() {
        if (own.isEmpty()) {
            return;
        }
        LOCK.lock();
        try {
            TAKEN.removeAll(own);
            own.clear();
            RELEASED.signalAll();
        } finally {
            LOCK.unlock();
        }
    }
}
