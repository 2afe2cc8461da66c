package com.aparapi.exception;

/** A device is absent, or failed in a way that the kernel is not to blame for. */
public class AparapiJNIException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public AparapiJNIException(String message) {
        super(message);
    }

    public AparapiJNIException(String message, Throwable cause) {
        super(message, cause);
    }

    public AparapiJNIException(
            String message, Throwable cause, boolean enableSuppression, boolean writableStackTrace) {
        super(message, cause, enableSuppression, writableStackTrace);
    }
}
