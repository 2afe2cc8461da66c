package com.aparapi.util.swing;

import com.aparapi.Kernel;
import com.aparapi.internal.kernel.KernelRunner;
import javax.swing.SwingUtilities;
import javax.swing.SwingWorker;
import javax.swing.Timer;

/** Runs a kernel of many passes in the background, and reports its progress on Swing's thread. */
public abstract class MultiPassKernelSwingWorker extends SwingWorker<Void, Void> {
    public static final int DEFAULT_POLL_INTERVAL = 50;

    private final Kernel kernel;

    protected MultiPassKernelSwingWorker(Kernel kernel) {
        this.kernel = kernel;
    }

    /** Called in the background, to execute the kernel. */
    protected abstract void executeKernel(Kernel toExecute);

    /** Called on Swing's thread with the current pass, and last with -1. */
    protected abstract void updatePassId(int passId);

    protected int getPollIntervalMillis() {
        return DEFAULT_POLL_INTERVAL;
    }

    public void cancelExecution() {
        kernel.cancelMultiPass();
    }

    @Override
    protected final Void doInBackground() throws Exception {
        Timer timer = new Timer(getPollIntervalMillis(), event -> updatePassId(kernel.getCurrentPass()));
        SwingUtilities.invokeLater(timer::start);
        try {
            executeKernel(kernel);
            return null;
        } finally {
            SwingUtilities.invokeLater(() -> {
                timer.stop();
                updatePassId(KernelRunner.PASS_ID_COMPLETED_EXECUTION);
            });
        }
    }
}
