package com.aparapi.exception;

/** A work item failed. The cause is the exception that plain Java throws at that place. */
public class AparapiKernelFailedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public AparapiKernelFailedException(String message) {
        super(message);
    }

    public AparapiKernelFailedException(String message, Throwable cause) {
        super(message, cause);
    }

    public AparapiKernelFailedException(
            String message, Throwable cause, boolean enableSuppression, boolean writableStackTrace) {
        super(message, cause, enableSuppression, writableStackTrace);
    }
}
