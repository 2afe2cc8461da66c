package com.aparapi.internal.kernel;

import com.aparapi.Range;
import com.aparapi.internal.engine.OpenCLProgram;
import com.aparapi.internal.engine.OpenCLProgram.Passing;
import com.aparapi.opencl.OpenCL;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.List;

/** A method of a bound interface, read as the signature of a kernel in OpenCL C. */
final class BoundMethod {
    private enum Element {
        CHAR(byte.class, Byte.BYTES), SHORT(short.class, Short.BYTES), INT(int.class, Integer.BYTES),
        LONG(long.class, Long.BYTES), FLOAT(float.class, Float.BYTES), DOUBLE(double.class, Double.BYTES);

        final Class<?> type;
        final int bytes;

        Element(Class<?> type, int bytes) {
            this.type = type;
            this.bytes = bytes;
        }
    }

    final List<OpenCLProgram.Parameter> parameters = new ArrayList<>();

    private final Method method;
    private final List<String> declarations = new ArrayList<>();

    BoundMethod(Method method) {
        this.method = method;
        Parameter[] given = method.getParameters();
        if (given.length == 0 || given[0].getType() != Range.class) {
            throw refusal("its first parameter must be a Range");
        }
        for (int i = 1; i < given.length; i++) {
            read(given[i], "parameter " + (i + 1));
        }
    }

    /** The kernel that its annotation gives the body of. */
    String source() {
        OpenCL.Kernel body = method.getAnnotation(OpenCL.Kernel.class);
        if (body == null) {
            throw refusal("it has no @Kernel, and its interface no @Source or @Resource");
        }
        return "__kernel void " + method.getName() + "(" + String.join(", ", declarations) + ") {\n"
                + body.value() + "\n}\n";
    }

    private void read(Parameter parameter, String place) {
        Class<?> type = parameter.getType();
        if (parameter.isAnnotationPresent(OpenCL.Arg.class)) {
            add(type, place, Passing.VALUE, "", parameter.getAnnotation(OpenCL.Arg.class).value());
        } else if (parameter.isAnnotationPresent(OpenCL.Local.class)) {
            add(type, place, Passing.LOCAL, "__local ", parameter.getAnnotation(OpenCL.Local.class).value());
        } else if (parameter.isAnnotationPresent(OpenCL.Constant.class)) {
            add(type, place, Passing.IN, "__constant ", parameter.getAnnotation(OpenCL.Constant.class).value());
        } else if (parameter.isAnnotationPresent(OpenCL.GlobalReadOnly.class)) {
            add(type, place, Passing.IN, "__global ", parameter.getAnnotation(OpenCL.GlobalReadOnly.class).value());
        } else if (parameter.isAnnotationPresent(OpenCL.GlobalWriteOnly.class)) {
            add(type, place, Passing.IN_OUT, "__global ",
                    parameter.getAnnotation(OpenCL.GlobalWriteOnly.class).value());
        } else if (parameter.isAnnotationPresent(OpenCL.GlobalReadWrite.class)) {
            add(type, place, Passing.IN_OUT, "__global ",
                    parameter.getAnnotation(OpenCL.GlobalReadWrite.class).value());
        } else {
            throw refusal(place + " needs @GlobalReadOnly, @GlobalWriteOnly, @GlobalReadWrite, @Local, @Constant"
                    + " or @Arg");
        }
    }

    private void add(Class<?> type, String place, Passing passing, String space, String name) {
        if (method.isAnnotationPresent(OpenCL.Kernel.class) && !name.matches("[A-Za-z_]\\w*")) {
            throw refusal(place + " is named \"" + name + "\", which is no identifier");
        }
        boolean isArray = type.isArray();
        if (!isArray && passing == Passing.LOCAL) {
            throw refusal(place + " must be an array, whose length gives the size of its local memory");
        }
        if (isArray && passing == Passing.VALUE) {
            throw refusal(place + " is an array, so it cannot be an @Arg");
        }
        for (Element element : Element.values()) {
            if (element.type == (isArray ? type.getComponentType() : type)) {
                String elementName = element == Element.CHAR ? "char" : element.type.getName();
                declarations.add(isArray ? space + elementName + " *" + name : elementName + " " + name);
                parameters.add(new OpenCLProgram.Parameter(isArray ? passing : Passing.VALUE, element.bytes));
                return;
            }
        }
        throw refusal(place + " must be a byte, short, int, long, float or double, or an array of those");
    }

    private IllegalStateException refusal(String reason) {
        return new IllegalStateException(
                "cannot bind " + method.getDeclaringClass().getName() + "." + method.getName() + ": " + reason);
    }
}
