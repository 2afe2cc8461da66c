package com.aparapi.internal.exception;

/** For programs that name it: Weft never throws it. */
public class CodeGenException extends AparapiException {
    private static final long serialVersionUID = 1;

    public CodeGenException(String message) {
        super(message);
    }

    public CodeGenException(Throwable cause) {
        super(cause);
    }
}
