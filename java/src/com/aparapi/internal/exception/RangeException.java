package com.aparapi.internal.exception;

/** For programs that name it: Weft never throws it. */
public class RangeException extends AparapiException {
    private static final long serialVersionUID = 1;

    public RangeException(String message) {
        super(message);
    }
}
