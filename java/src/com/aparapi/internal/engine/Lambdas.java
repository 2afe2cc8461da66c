package com.aparapi.internal.engine;

import java.lang.invoke.MethodType;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;

/** Finds out what a lambda or a method reference that the host has made stands for. Its class has no file. */
final class Lambdas {
    private Lambdas() { }

    /** In the order of struct jvm_lambda. As in {@link Reflection}, a message is the construct that is refused. */
    static String[] describe(Class<?> type) throws ReflectiveOperationException {
        List<Method> own = new ArrayList<>();
        for (Method method : type.getDeclaredMethods()) {
            if (!Modifier.isStatic(method.getModifiers())) {
                own.add(method);
            }
        }
        Method target = own.size() == 1 && type.getInterfaces().length == 1 ? onlyMethodCalledBy(type) : null;
        if (target == null) {
            throw new NoSuchMethodException("a call to a lambda or a method reference whose target is not known");
        }
        Field[] fields = type.getDeclaredFields();
        Class<?>[] captures = new Class<?>[fields.length];
        for (int i = 0; i < captures.length; i++) {
            captures[i] = type.getDeclaredField("arg$" + (i + 1)).getType();
        }
        return new String[] {Reflection.nameOf(type.getInterfaces()[0]), own.get(0).getName(),
            descriptorOf(own.get(0)), MethodType.methodType(void.class, captures).toMethodDescriptorString(),
            Reflection.nameOf(target.getDeclaringClass()), target.getName(), descriptorOf(target)};
    }

    private static String descriptorOf(Method method) {
        return MethodType.methodType(method.getReturnType(), method.getParameterTypes()).toMethodDescriptorString();
    }

    /** Null if it calls several, as to box a number, or creates an object. */
    private static Method onlyMethodCalledBy(Class<?> type) {
        Object[] called = Native.methodsNamedBy(type);
        List<Executable> others = new ArrayList<>();
        for (int i = 0; called != null && i < called.length; i++) {
            Executable member = (Executable) called[i];
            boolean isOwn = member == null || member.getDeclaringClass() == type
                    || member.getDeclaringClass() == Object.class && !(member instanceof Method);
            if (!isOwn) {
                others.add(member);
            }
        }
        return others.size() == 1 && others.get(0) instanceof Method ? (Method) others.get(0) : null;
    }
}
