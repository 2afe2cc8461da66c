package weft.support;

import com.aparapi.Kernel;
import com.aparapi.Kernel.EXECUTION_MODE;
import java.util.List;
import org.junit.Rule;
import org.junit.rules.Timeout;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

/** Runs a subclass's tests once compiled and once on Java threads, which must behave alike. */
@RunWith(Parameterized.class)
public abstract class OnBothPaths {
    @Rule public final Timeout timeout = Timeout.seconds(120);
    @Parameterized.Parameter public EXECUTION_MODE mode;

    @Parameterized.Parameters(name = "{0}")
    public static List<EXECUTION_MODE> modes() {
        return List.of(EXECUTION_MODE.AUTO, EXECUTION_MODE.JTP);
    }

    protected final <K extends Kernel> K onPath(K kernel) {
        return Checks.in(mode, kernel);
    }
}
