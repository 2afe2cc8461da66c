package com.aparapi.internal.threads;

/** A thread that uses a class waits for its static initializer to end, unless it is the one that runs it. */
public final class Initializers {
    private Initializers() { }

    /** Takes some microseconds. */
    public static boolean isInsideOne() {
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            if ("<clinit>".equals(frame.getMethodName())) {
                return true;
            }
        }
        return false;
    }
}
