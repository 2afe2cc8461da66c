package com.aparapi.internal.exception;

/** For programs that name it: Weft never throws it. */
public class ClassParseException extends AparapiException {
    private static final long serialVersionUID = 1;

    public ClassParseException(Throwable cause) {
        super(cause);
    }
}
