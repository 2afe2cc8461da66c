package com.aparapi.internal.engine;

import com.aparapi.exception.AparapiBrokenBarrierException;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;

/** Makes the exception that plain Java would have thrown where a work item faulted. */
final class Faults {
    // The kinds of site, as in kernel images.
    private static final int INDEX = 0;
    private static final int NULL = 1;
    private static final int DIVISION = 2;
    private static final int BARRIER = 3;

    // The texts of a site. Each line of the trace follows them, as a class, a method and a file.
    private static final int DETAIL = 0;
    private static final int CONSTRUCTOR = 1;
    private static final int TYPES = 2;
    private static final int PIECES = 3;
    private static final int TRACE = 6;

    private Faults() { }

    /** For a throw, the index carries the numbers in the message, which may be ordinals in the enumeration. */
    static Throwable create(
            int kind, Class<?> thrown, Class<?> enumeration, String[] texts, int[] lines, long index, long length) {
        Throwable fault;
        switch (kind) {
            case INDEX:
                fault = new ArrayIndexOutOfBoundsException("Index " + index + " out of bounds for length " + length);
                break;
            case NULL:
                fault = new NullPointerException("Cannot use \"" + texts[DETAIL] + "\" because of a null reference");
                break;
            case DIVISION:
                fault = new ArithmeticException("/ by zero");
                break;
            case BARRIER:
                fault = new AparapiBrokenBarrierException("only part of the group reaches this barrier");
                break;
            default:
                fault = texts[CONSTRUCTOR] == null ? Reflection.failureToInitialize(thrown)
                        : construct(thrown, texts, index, message(texts, index, enumeration));
        }
        fault.setStackTrace(trace(texts, lines));
        return fault;
    }

    /** The kernel's frames, on top of those that led to the launch. */
    private static StackTraceElement[] trace(String[] texts, int[] lines) {
        StackTraceElement[] host = new Throwable().getStackTrace();
        int own = 0;
        while (own < host.length && host[own].getClassName().equals(Faults.class.getName())) {
            own++;
        }
        StackTraceElement[] trace = new StackTraceElement[lines.length + host.length - own];
        for (int i = 0; i < lines.length; i++) {
            int at = TRACE + 3 * i;
            trace[i] = new StackTraceElement(texts[at], texts[at + 1], texts[at + 2], lines[i] > 0 ? lines[i] : -1);
        }
        System.arraycopy(host, own, trace, lines.length, host.length - own);
        return trace;
    }

    private static Throwable construct(Class<?> thrown, String[] texts, long numbers, String message) {
        Class<?>[] parameters =
                MethodType.fromMethodDescriptorString(texts[CONSTRUCTOR], thrown.getClassLoader()).parameterArray();
        Object[] arguments = new Object[parameters.length];
        if (parameters.length > 0 && (texts[PIECES] != null || !texts[TYPES].isEmpty())) {
            boolean isText = !parameters[0].isPrimitive();
            arguments[0] = isText ? message : box(texts[TYPES].charAt(0), numbers);
        }
        try {
            Constructor<?> constructor = thrown.getDeclaredConstructor(parameters);
            constructor.trySetAccessible();
            return (Throwable) constructor.newInstance(arguments);
        } catch (InvocationTargetException e) {
            return e.getCause();
        } catch (ReflectiveOperationException e) {
            return new IllegalStateException("the kernel threw " + thrown.getName() + Arrays.toString(arguments), e);
        }
    }

    private static String message(String[] texts, long numbers, Class<?> enumeration) {
        StringBuilder message = new StringBuilder();
        for (int i = 0; PIECES + i < TRACE; i++) {
            if (texts[PIECES + i] != null) {
                message.append(texts[PIECES + i]);
            }
            if (i < texts[TYPES].length()) {
                char type = texts[TYPES].charAt(i);
                long bits = numbers >>> Integer.SIZE * i;
                message.append(type != 'E' ? box(type, bits)
                        : (int) bits < 0 ? null : enumeration.getEnumConstants()[(int) bits]);
            }
        }
        return message.toString();
    }

    private static Object box(char type, long bits) {
        switch (type) {
            case 'Z': return (int) bits != 0;
            case 'B': return (byte) bits;
            case 'C': return (char) bits;
            case 'S': return (short) bits;
            case 'I': return (int) bits;
            case 'F': return Float.intBitsToFloat((int) bits);
            case 'D': return Double.longBitsToDouble(bits);
            default: return bits;
        }
    }
}
