package weft.random;

import java.util.Locale;

/** Java's primitive types. */
enum Type {
    BOOLEAN, BYTE, SHORT, CHAR, INT, LONG, FLOAT, DOUBLE;

    boolean isReal() {
        return this == FLOAT || this == DOUBLE;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
