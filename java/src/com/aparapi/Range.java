package com.aparapi;

import com.aparapi.device.Device;
import com.aparapi.device.JavaDevice;
import com.aparapi.device.OpenCLDevice;
import com.aparapi.internal.engine.EngineDevice;

/**
 * The work items of a launch, in one to three dimensions, and how they form groups.
 *
 * <p>The global size is never rounded up. A local size that is left out is derived: the largest that divides the global
 * size within the device's limits. A bad one only clears {@link #isValid}.
 */
public class Range {
    public static final int THREADS_PER_CORE = 16;
    public static final int MAX_OPENCL_GROUP_SIZE = 256;
    /** The limit of a range that has no device. */
    public static final int MAX_GROUP_SIZE = Math.min(EngineDevice.MAX_GROUP_SIZE,
            Math.max(MAX_OPENCL_GROUP_SIZE, THREADS_PER_CORE * Runtime.getRuntime().availableProcessors()));

    private static final int CORES = Runtime.getRuntime().availableProcessors();

    private final OpenCLDevice device;
    private final int[] global = {1, 1, 1};
    private int[] local = {1, 1, 1};
    private int dims;
    private boolean valid = true;
    private boolean localIsDerived;
    private int maxWorkGroupSize;
    private int[] maxWorkItemSize;

    /** A range of one item. It remembers the device only if that is an {@link OpenCLDevice}. */
    public Range(Device device, int dims) {
        this.device = device instanceof OpenCLDevice ? (OpenCLDevice) device : null;
        this.dims = dims;
        if (this.device == null) {
            maxWorkGroupSize = MAX_GROUP_SIZE;
            maxWorkItemSize = new int[] {MAX_GROUP_SIZE, MAX_GROUP_SIZE, MAX_GROUP_SIZE};
        } else {
            maxWorkGroupSize = device.getMaxWorkGroupSize();
            maxWorkItemSize = device.getMaxWorkItemSize();
        }
    }

    public static Range create(int width) { return create(null, width); }
    public static Range create(int width, int localWidth) { return create(null, width, localWidth); }
    public static Range create(Device device, int width) { return sized(device, 1, width, 1, 1).derived(device); }

    public static Range create(Device device, int width, int localWidth) {
        return sized(device, 1, width, 1, 1).grouped(localWidth, 1, 1);
    }

    public static Range create2D(int width, int height) { return create2D(null, width, height); }

    public static Range create2D(int width, int height, int localWidth, int localHeight) {
        return create2D(null, width, height, localWidth, localHeight);
    }

    public static Range create2D(Device device, int width, int height) {
        return sized(device, 2, width, height, 1).derived(device);
    }

    public static Range create2D(Device device, int width, int height, int localWidth, int localHeight) {
        return sized(device, 2, width, height, 1).grouped(localWidth, localHeight, 1);
    }

    public static Range create3D(int width, int height, int depth) { return create3D(null, width, height, depth); }

    public static Range create3D(int width, int height, int depth, int localWidth, int localHeight, int localDepth) {
        return create3D(null, width, height, depth, localWidth, localHeight, localDepth);
    }

    public static Range create3D(Device device, int width, int height, int depth) {
        return sized(device, 3, width, height, depth).derived(device);
    }

    public static Range create3D(
            Device device, int width, int height, int depth, int localWidth, int localHeight, int localDepth) {
        return sized(device, 3, width, height, depth).grouped(localWidth, localHeight, localDepth);
    }

    private static Range sized(Device device, int dims, int width, int height, int depth) {
        Range range = new Range(device, dims);
        range.global[0] = width;
        range.global[1] = height;
        range.global[2] = depth;
        return range;
    }

    private Range derived(Device target) {
        int limit = maxWorkGroupSize;
        if (target instanceof JavaDevice && dims == 1) {
            limit = target == JavaDevice.THREAD_POOL ? Math.min(CORES, limit) : 1;
        }
        localIsDerived = true;
        int[] shape = GroupShape.largest(global, maxWorkItemSize, limit);
        return grouped(shape[0], shape[1], shape[2]);
    }

    private Range grouped(int width, int height, int depth) {
        local = new int[] {width, height, depth};
        valid = (double) width * height * depth <= maxWorkGroupSize;
        for (int d = 0; d < dims; d++) {
            valid &= local[d] > 0 && local[d] <= maxWorkItemSize[d] && global[d] >= 0 && global[d] % local[d] == 0;
        }
        return this;
    }

    public int getGlobalSize(int dimension) { return global[dimension]; }
    public int getLocalSize(int dimension) { return local[dimension]; }
    public int getWorkGroupSize() { return local[0] * local[1] * local[2]; }

    /** Counts a last group that is not full. */
    public int getNumGroups(int dimension) { return -Math.floorDiv(-global[dimension], local[dimension]); }

    public Device getDevice() { return device; }
    public int getDims() { return dims; }
    public boolean isValid() { return valid; }
    public boolean isLocalIsDerived() { return localIsDerived; }
    public int getMaxWorkGroupSize() { return maxWorkGroupSize; }
    public int[] getMaxWorkItemSize() { return maxWorkItemSize; }
    public int getGlobalSize_0() { return global[0]; }
    public int getGlobalSize_1() { return global[1]; }
    public int getGlobalSize_2() { return global[2]; }
    public int getLocalSize_0() { return local[0]; }
    public int getLocalSize_1() { return local[1]; }
    public int getLocalSize_2() { return local[2]; }

    public void setDims(int dims) { this.dims = dims; }
    public void setValid(boolean valid) { this.valid = valid; }
    public void setLocalIsDerived(boolean derived) { localIsDerived = derived; }
    public void setMaxWorkGroupSize(int size) { maxWorkGroupSize = size; }
    public void setMaxWorkItemSize(int[] sizes) { maxWorkItemSize = sizes; }
    public void setGlobalSize_0(int size) { global[0] = size; }
    public void setGlobalSize_1(int size) { global[1] = size; }
    public void setGlobalSize_2(int size) { global[2] = size; }
    public void setLocalSize_0(int size) { local[0] = size; }
    public void setLocalSize_1(int size) { local[1] = size; }
    public void setLocalSize_2(int size) { local[2] = size; }

    @Override
    public String toString() {
        String sizes = "global:" + spell(global) + " local:" + (localIsDerived ? "(derived)" : "") + spell(local);
        return dims == 1 ? sizes : dims + "D(" + sizes + ")";
    }

    private String spell(int[] sizes) {
        return sizes[0] + (dims > 1 ? "x" + sizes[1] : "") + (dims > 2 ? "x" + sizes[2] : "");
    }
}
