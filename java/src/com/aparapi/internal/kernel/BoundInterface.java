package com.aparapi.internal.kernel;

import com.aparapi.Config;
import com.aparapi.ProfileInfo;
import com.aparapi.Range;
import com.aparapi.device.OpenCLDevice;
import com.aparapi.exception.AparapiJNIException;
import com.aparapi.internal.engine.EngineException;
import com.aparapi.internal.engine.OpenCLProgram;
import com.aparapi.opencl.OpenCL;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What stands behind the proxy that {@link OpenCLDevice#bind} returns. It serves one call at a time. */
public final class BoundInterface implements InvocationHandler {
    private final Class<?> type;
    private final Map<Method, BoundMethod> kernels = new LinkedHashMap<>();
    private final List<ProfileInfo> lastRun = new ArrayList<>();
    /** Null once it is disposed of. */
    private OpenCLProgram program;

    private BoundInterface(OpenCLDevice device, Class<?> type, String givenSource) {
        this.type = type;
        for (Method method : type.getMethods()) {
            if (Modifier.isAbstract(method.getModifiers()) && method.getDeclaringClass() != OpenCL.class) {
                kernels.put(method, new BoundMethod(method));
            }
        }
        String source = givenSource != null ? givenSource : annotatedSource();
        if (Config.enableShowGeneratedOpenCL) {
            System.out.println(source);
        }
        try {
            program = new OpenCLProgram(EngineDevices.nameOf(EngineDevices.actual(device)), source);
        } catch (EngineException e) {
            throw new AparapiJNIException("cannot bind " + type.getName() + ": " + e.getMessage(), e);
        }
    }

    /** With a null source, the interface's annotations give it. */
    public static <T> T bind(OpenCLDevice device, Class<T> type, String source) {
        if (!type.isInterface()) {
            throw new IllegalArgumentException("cannot bind " + type.getName() + ", which is not an interface");
        }
        InvocationHandler handler = new BoundInterface(device, type, source);
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }

    /** Reads UTF-8, with or without a byte order mark, and closes the stream. */
    public static String read(InputStream stream) {
        try (stream) {
            return new String(stream.readAllBytes(), StandardCharsets.UTF_8).replaceFirst("^\uFEFF", "");
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read the OpenCL source", e);
        }
    }

    private String annotatedSource() {
        if (type.isAnnotationPresent(OpenCL.Source.class)) {
            return type.getAnnotation(OpenCL.Source.class).value();
        }
        if (type.isAnnotationPresent(OpenCL.Resource.class)) {
            String name = type.getAnnotation(OpenCL.Resource.class).value();
            InputStream stream = type.getResourceAsStream(name.startsWith("/") ? name : "/" + name);
            if (stream == null) {
                throw new IllegalStateException(
                        "cannot bind " + type.getName() + ": " + name + " is not on the class path");
            }
            return read(stream);
        }
        StringBuilder source = new StringBuilder();
        for (BoundMethod kernel : kernels.values()) {
            source.append(kernel.source());
        }
        return source.toString();
    }

    @Override
    public synchronized Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        if (method.getDeclaringClass() == Object.class) {
            return answerAsObject(proxy, method.getName(), arguments);
        }
        if (program == null) {
            throw new IllegalStateException("this " + type.getName() + " has been disposed of");
        }
        if (method.isDefault()) {
            Class<?> owner = method.getDeclaringClass();
            return MethodHandles.privateLookupIn(owner, MethodHandles.lookup()).unreflectSpecial(method, owner)
                    .bindTo(proxy).invokeWithArguments(arguments);
        }
        if (kernels.containsKey(method)) {
            run(method, (Range) arguments[0], Arrays.copyOfRange(arguments, 1, arguments.length));
        } else if ("getProfileInfo".equals(method.getName())) {
            return new ArrayList<>(lastRun);
        } else if ("dispose".equals(method.getName())) {
            program.dispose();
            program = null;
        }
        return proxy; // put, get, begin and end have nothing to do, since every call moves its arrays
    }

    private Object answerAsObject(Object proxy, String methodName, Object[] arguments) {
        switch (methodName) {
            case "equals":
                return proxy == arguments[0];
            case "hashCode":
                return System.identityHashCode(proxy);
            default:
                return type.getName() + " in OpenCL C";
        }
    }

    private void run(Method method, Range range, Object[] values) {
        int[] shape = {range.getDims(), range.getGlobalSize(0), range.getGlobalSize(1), range.getGlobalSize(2),
            range.getLocalSize(0), range.getLocalSize(1), range.getLocalSize(2)};
        long start = System.nanoTime();
        try {
            program.run(method.getName(), shape, kernels.get(method).parameters, values);
        } catch (EngineException e) {
            String message = type.getName() + "." + method.getName() + ": " + e.getMessage();
            throw e.reason() == EngineException.Reason.RANGE
                    ? new IllegalArgumentException(message, e) : new AparapiJNIException(message, e);
        }
        if (Config.enableProfiling) {
            long end = System.nanoTime();
            lastRun.clear();
            lastRun.add(new ProfileInfo("exec()", ProfileInfo.TYPE.X.ordinal(), start, end, start, start));
        }
    }
}
