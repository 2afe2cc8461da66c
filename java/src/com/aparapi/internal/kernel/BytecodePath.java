package com.aparapi.internal.kernel;

import com.aparapi.Kernel;
import com.aparapi.Range;
import com.aparapi.device.Device;
import com.aparapi.exception.AparapiKernelFailedException;
import com.aparapi.internal.engine.Engine;
import com.aparapi.internal.engine.EngineException;
import com.aparapi.internal.engine.EngineKernel;
import com.aparapi.internal.parallel.Shares;
import com.aparapi.internal.threads.InPlaceLaunch;
import com.aparapi.internal.threads.Initializers;
import com.aparapi.internal.threads.ItemLoop;
import com.aparapi.internal.threads.JavaLaunch;
import com.aparapi.internal.threads.ScratchArrays;
import java.util.HashMap;
import java.util.Map;

/**
 * Lets a kernel's own bytecode stand in for its compiled code on the CPU, where the result cannot tell them apart. Only
 * the JVM's code can use objects in place, and it needs no call out of the JVM and no pins. So it may be the faster for
 * a tiny launch, or for a kernel that does little for each of many objects or rows.
 */
final class BytecodePath {
    // The parts of a compiled pass's time that are worth a thread, and a chunk. A thread that helps with another's
    // chunk has to fetch the data from that one's cache.
    private static final long THREAD_NANOS = 6_000;
    private static final long CHUNK_NANOS = 50_000;

    private static final ClassValue<Boolean> SUITS = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            // A compiled execute calls neither.
            return !DeviceChoice.overrides(type, "clone") && !DeviceChoice.overrides(type, "getKernelState")
                    && JavaLaunch.isPlain(type);
        }
    };

    /** Says that bytecode could have stood in for an entry point's last compiled execute. */
    private static final class Permit {
        final BytecodeTrial[] trials;
        Device device;
        /** As {@link EngineKernel#program} gave it. */
        int program;
        boolean hasPools;
        ItemLoop loop;

        Permit(BytecodeTrial[] trials) {
            this.trials = trials;
        }
    }

    private final Kernel kernel;
    private final KernelRunner runner;
    private final EngineKernel engine;
    private final Map<String, Permit> permits = new HashMap<>();
    private boolean hasRunOutsideInitializers;
    /** That of the running execute, if that is bytecode. */
    private BytecodeTrial picked;

    BytecodePath(Kernel kernel, KernelRunner runner, EngineKernel engine) {
        this.kernel = kernel;
        this.runner = runner;
        this.engine = engine;
    }

    /** Runs the execute if it is bytecode's turn, and returns whether it was. {@link #afterTurn} must then follow. */
    boolean takeTurn(String entry, Range range, int passes, Device device) throws EngineException {
        Permit permit = permits.get(entry);
        BytecodeTrial trial = permit == null ? null : permit.trials[BytecodeTrial.indexOf(range, passes)];
        if (trial == null || permit.device != device || !trial.picksBytecode() || !range.isValid()) {
            return false;
        }
        if (permit.loop == null && SUITS.get(kernel.getClass())) {
            permit.loop = JavaPath.loopFor(kernel, entry);
        }
        if (permit.loop == null) {
            trial.end();
            return false;
        }
        if (permit.hasPools && !isOutsideInitializers()
                || !engine.prepareForBytecode(kernel, entry, permit.program)) {
            return false;
        }
        try {
            if (permit.hasPools) {
                runOnCopies(permit.loop, range, passes, trial.nanosToShare() / passes);
            } else {
                InPlaceLaunch.run(kernel, runner, permit.loop, range, passes);
            }
        } catch (AparapiKernelFailedException e) {
            // Where the JVM has seen code fail often, it throws exceptions with no stack trace.
            trial.end();
            throw e;
        }
        picked = trial;
        return true;
    }

    void afterTurn(String entry, long nanos) {
        boolean hadWon = picked.hasWon();
        picked.afterBytecode(nanos);
        if (picked.hasWon() != hadWon) {
            log(entry, hadWon ? "runs compiled again" : "is faster as bytecode");
        }
    }

    /** For an execute that the engine has declined. False if it must run compiled after all. */
    boolean runInstead(String entry, Range range, int passes) throws EngineException {
        boolean canRun = engine.isLikeBytecode() && SUITS.get(kernel.getClass()) && isOutsideInitializers();
        if (canRun) {
            log(entry, "runs as bytecode, since its arrays could neither stay pinned nor be copied");
            runOnCopies(JavaPath.loopFor(kernel, entry), range, passes, Long.MAX_VALUE);
        }
        return canRun;
    }

    /** Follows each compiled execute that has not failed. Its time is 0 if that included compiling. */
    void afterCompiled(String entry, Range range, int passes, Device device, long nanos) {
        long avoidable = engine.avoidableNanos();
        boolean isPromising = nanos > 0 && BytecodeTrial.isPromising(nanos, avoidable);
        Permit permit = permits.get(entry);
        if (permit == null && !isPromising) {
            return;
        }
        if (permit == null) {
            permit = new Permit(BytecodeTrial.tableOf(kernel, entry));
            permits.put(entry, permit);
        }
        permit.device = avoidable > 0 ? device : null;
        permit.program = engine.program();
        permit.hasPools = engine.hasPools();
        int size = BytecodeTrial.indexOf(range, passes);
        if (permit.trials[size] == null && isPromising) {
            permit.trials[size] = new BytecodeTrial();
        }
        BytecodeTrial trial = permit.trials[size];
        if (trial != null && avoidable > 0 && nanos > 0) {
            trial.afterCompiled(nanos, avoidable);
        }
    }

    void forget() {
        permits.clear();
    }

    private void runOnCopies(ItemLoop loop, Range range, int passes, long nanosInPass) {
        int threads = (int) Math.max(1, Math.min(Engine.threadCount(), nanosInPass / THREAD_NANOS));
        int chunksInShare = (int) Math.min(Shares.MOST_CHUNKS, 1 + nanosInPass / threads / CHUNK_NANOS);
        new JavaLaunch(kernel, runner, loop, range, new ScratchArrays(kernel))
                .runLightly(passes, threads, chunksInShare);
    }

    /** Other threads would wait for a class that this one is initializing, if the kernel uses it. */
    private boolean isOutsideInitializers() {
        hasRunOutsideInitializers = hasRunOutsideInitializers || !Initializers.isInsideOne();
        return hasRunOutsideInitializers;
    }

    private void log(String entry, String decision) {
        Engine.log(kernel.getClass().getName() + "." + entry + " " + decision);
    }
}
