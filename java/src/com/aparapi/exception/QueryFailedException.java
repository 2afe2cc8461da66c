package com.aparapi.exception;

import com.aparapi.internal.exception.AparapiException;

/** A question about a compiled kernel has no answer, since the kernel cannot be compiled. */
public class QueryFailedException extends AparapiException {
    private static final long serialVersionUID = 1;

    public QueryFailedException(String message) {
        super(message);
    }

    public QueryFailedException(Throwable cause) {
        super(cause);
    }

    public QueryFailedException(String message, Throwable cause) {
        super(message, cause);
    }
}
