package weft.support;

import com.aparapi.internal.kernel.KernelManager;
import org.junit.rules.ExternalResource;

/** Gives a test a manager of its own, so that its preferences and profiles reach no other. */
public final class FreshManager extends ExternalResource {
    private KernelManager previous;

    @Override
    protected void before() {
        previous = KernelManager.instance();
        KernelManager.setKernelManager(new KernelManager() { });
    }

    @Override
    protected void after() {
        KernelManager.setKernelManager(previous);
    }
}
