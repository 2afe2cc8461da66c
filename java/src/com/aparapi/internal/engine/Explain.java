package com.aparapi.internal.engine;

import com.aparapi.Kernel;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * The JVM's part of {@code weft explain}: translates the entry points of a class, and of the kernels nested in it, and
 * leaves them in a folder as 0.image, 1.image and so on.
 */
public final class Explain {
    private final String folder;
    private final boolean isForGpu;
    /** Empty for all. */
    private final String wanted;
    private int exported;

    private Explain(String folder, boolean isForGpu, String wanted) {
        this.folder = folder;
        this.isForGpu = isForGpu;
        this.wanted = wanted;
    }

    /** Takes the folder, "cpu" or "gpu", the class, and a method's name, which may be empty. */
    public static void main(String[] arguments) {
        Explain explain = new Explain(arguments[0], "gpu".equals(arguments[1]), arguments[3]);
        boolean hasSucceeded = false;
        try {
            hasSucceeded = explain.exportAll(Class.forName(arguments[2], false, ClassLoader.getSystemClassLoader()));
        } catch (ClassNotFoundException e) {
            report("error", "there is no class " + arguments[2] + " on the class path, which -cp sets");
        } catch (EngineException e) {
            report("error", e.getMessage());
        } catch (LinkageError | ReflectiveOperationException e) {
            report("error", "cannot load " + arguments[2] + ": " + (e.getCause() == null ? e : e.getCause()));
        }
        // The class's own code may have started threads.
        System.exit(hasSucceeded ? 0 : 1);
    }

    private static void report(String severity, String text) {
        System.err.println("weft: " + severity + ": " + text);
    }

    private boolean exportAll(Class<?> named) throws EngineException, ReflectiveOperationException {
        Engine.requireLibrary();
        Native.keepLines();
        List<Class<?>> kernels = kernelsIn(named);
        for (Class<?> type : kernels) {
            Object kernel = StandIns.kernelOf(type);
            for (String entry : entryPoints(type)) {
                export(kernel, entry);
            }
        }
        if (kernels.isEmpty()) {
            report("error", named.getName() + " is not a concrete Kernel, and has none inside it");
        } else if (exported == 0) {
            report("error", named.getName() + " has no entry point " + (wanted.isEmpty() ? "" : wanted + " ")
                    + "that can be compiled");
        }
        return exported > 0;
    }

    private void export(Object kernel, String entry) throws EngineException {
        try {
            new EngineKernel().export(kernel, entry, isForGpu, folder + "/" + exported);
            exported++;
        } catch (EngineException e) {
            // Any other public method that cannot be compiled is most likely meant for the host.
            if ("run".equals(entry) || entry.equals(wanted)) {
                report("warning", "this would run on Java threads: " + e.getMessage());
            }
        }
    }

    private static List<Class<?>> kernelsIn(Class<?> named) {
        List<Class<?>> kernels = new ArrayList<>();
        for (Class<?> type : named.getNestMembers()) {
            boolean isInside = type == named || type.getName().startsWith(named.getName() + "$");
            if (isInside && Kernel.class.isAssignableFrom(type) && !Modifier.isAbstract(type.getModifiers())) {
                kernels.add(type);
            }
        }
        kernels.sort(Comparator.comparing(Class::getName));
        return kernels;
    }

    private Set<String> entryPoints(Class<?> type) {
        Set<String> names = new TreeSet<>();
        for (Method method : type.getMethods()) {
            boolean isUsers = !method.getDeclaringClass().isAssignableFrom(Kernel.class);
            if (isUsers && method.getReturnType() == void.class && method.getParameterCount() == 0
                    && !Modifier.isStatic(method.getModifiers())
                    && (wanted.isEmpty() || wanted.equals(method.getName()))) {
                names.add(method.getName());
            }
        }
        return names;
    }
}
