package com.aparapi.internal.engine;

/** Why the engine did not compile, run or move what it was asked to. */
public final class EngineException extends Exception {
    private static final long serialVersionUID = 1L;

    /** The native library knows these by their order. */
    public enum Reason {
        /** The kernel cannot be compiled. The message names the method, line and construct. */
        REFUSED,
        /** The range is not valid or passes a limit, or another thread uses an atomic. Nothing has changed. */
        RANGE,
        /** The device is unknown, absent or failing. */
        DEVICE,
        /** A work item failed. The cause is the ordinary Java exception. */
        FAULT,
        /** The host or the device is out of memory. */
        MEMORY
    }

    private final Reason reason;

    EngineException(Reason reason, String message) {
        super(message);
        this.reason = reason;
    }

    /** A fault. */
    EngineException(String message, Throwable cause) {
        super(message, cause);
        reason = Reason.FAULT;
    }

    /** For the native library. */
    EngineException(int reason, String message, Throwable cause) {
        super(message, cause);
        this.reason = Reason.values()[reason];
    }

    public Reason reason() {
        return reason;
    }
}
