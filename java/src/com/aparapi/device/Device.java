package com.aparapi.device;

import com.aparapi.Range;
import com.aparapi.internal.kernel.EngineDevices;
import com.aparapi.internal.kernel.KernelManager;

/** Something that runs kernels. Devices are equal if their ids are, and sort by the rank of their type. */
public abstract class Device implements Comparable<Device> {
    protected TYPE type = TYPE.UNKNOWN;
    protected int maxWorkGroupSize;
    protected int maxWorkItemDimensions;
    protected int[] maxWorkItemSize = new int[3];

    /** The kinds of device. A lower rank is preferred. */
    public enum TYPE {
        UNKNOWN(Integer.MAX_VALUE), GPU(2), CPU(3), JTP(5), SEQ(6), ACC(1), ALT(4);

        public final int rank;

        TYPE(int rank) {
            this.rank = rank;
        }
    }

    public static Device best() { return KernelManager.instance().bestDevice(); }
    public static Device bestGPU() { return KernelManager.DeprecatedMethods.bestGPU(); }
    public static Device firstGPU() { return first(TYPE.GPU); }
    public static Device firstCPU() { return first(TYPE.CPU); }

    /** The device with a name as WEFT_DEVICE spells it. One such as "cpu+cuda" splits each launch. */
    public static Device named(String name) { return EngineDevices.find(name); }

    /** Null if there is none. */
    public static Device first(TYPE type) { return KernelManager.DeprecatedMethods.firstDevice(type); }

    public static Device bestACC() {
        throw new UnsupportedOperationException("use KernelManager.instance().bestDevice()");
    }

    public abstract String getShortDescription();
    public abstract long getDeviceId();

    public TYPE getType() { return type; }
    public int getMaxWorkGroupSize() { return maxWorkGroupSize; }
    public int getMaxWorkItemDimensions() { return maxWorkItemDimensions; }
    public int[] getMaxWorkItemSize() { return maxWorkItemSize; }

    public void setType(TYPE type) { this.type = type; }
    public void setMaxWorkGroupSize(int size) { maxWorkGroupSize = size; }
    public void setMaxWorkItemDimensions(int dimensions) { maxWorkItemDimensions = dimensions; }
    public void setMaxWorkItemSize(int[] sizes) { maxWorkItemSize = sizes; }

    public Range createRange(int width) { return Range.create(this, width); }
    public Range createRange(int width, int localWidth) { return Range.create(this, width, localWidth); }
    public Range createRange2D(int width, int height) { return Range.create2D(this, width, height); }
    public Range createRange3D(int width, int height, int depth) { return Range.create3D(this, width, height, depth); }

    public Range createRange2D(int width, int height, int localWidth, int localHeight) {
        return Range.create2D(this, width, height, localWidth, localHeight);
    }

    public Range createRange3D(int width, int height, int depth, int localWidth, int localHeight, int localDepth) {
        return Range.create3D(this, width, height, depth, localWidth, localHeight, localDepth);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Device && getDeviceId() == ((Device) other).getDeviceId();
    }

    @Override
    public int hashCode() {
        return Long.hashCode(getDeviceId());
    }

    @Override
    public int compareTo(Device other) {
        int byRank = Integer.compare(type.rank, other.type.rank);
        return byRank != 0 ? byRank : Long.compare(getDeviceId(), other.getDeviceId());
    }
}
