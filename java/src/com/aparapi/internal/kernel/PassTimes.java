package com.aparapi.internal.kernel;

import com.aparapi.ProfileInfo;
import java.util.AbstractList;
import java.util.Objects;

/** An equal share of a launch's time for each pass, since the engine times only the whole. */
final class PassTimes extends AbstractList<ProfileInfo> {
    private final long start;
    private final long each;
    private final int passes;

    PassTimes(long start, long end, int passes) {
        this.start = start;
        this.passes = passes;
        each = (end - start) / passes;
    }

    @Override
    public ProfileInfo get(int pass) {
        long from = start + Objects.checkIndex(pass, passes) * each;
        return new ProfileInfo("exec()", ProfileInfo.TYPE.X.ordinal(), from, from + each, start, start);
    }

    @Override
    public int size() {
        return passes;
    }
}
