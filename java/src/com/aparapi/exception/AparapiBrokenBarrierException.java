package com.aparapi.exception;

/** Only part of a work group reached a barrier. */
public class AparapiBrokenBarrierException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public AparapiBrokenBarrierException(String message) {
        super(message);
    }

    public AparapiBrokenBarrierException(Throwable cause) {
        super(cause);
    }

    public AparapiBrokenBarrierException(String message, Throwable cause) {
        super(message, cause);
    }

    public AparapiBrokenBarrierException(
            String message, Throwable cause, boolean enableSuppression, boolean writableStackTrace) {
        super(message, cause, enableSuppression, writableStackTrace);
    }
}
