package com.aparapi.exception;

import com.aparapi.internal.exception.AparapiException;

/** For programs that name it: Weft never throws it. */
public class DeprecatedException extends AparapiException {
    private static final long serialVersionUID = 1;

    public DeprecatedException(String message) {
        super(message);
    }
}
