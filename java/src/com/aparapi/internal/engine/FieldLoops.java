package com.aparapi.internal.engine;

/** Loops over one field of a range of objects. An array has each object's value at the object's own place. */
public interface FieldLoops {
    /** Of a number. */
    void gather(Object[] holders, int from, int to, Object values);

    /** The reverse, but for the values that are as in `before`, which may be null. */
    void scatter(Object[] holders, int from, int to, Object values, Object before);

    /** Of a reference: whether each is the one in the array. */
    boolean holds(Object[] holders, int from, int to, Object[] references);
}
