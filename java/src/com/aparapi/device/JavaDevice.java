package com.aparapi.device;

/** The ways to run a kernel as real Java, where a debugger works. */
public class JavaDevice extends Device {
    public static final JavaDevice THREAD_POOL = new JavaDevice(TYPE.JTP, "Java Thread Pool", -3);
    public static final JavaDevice ALTERNATIVE_ALGORITHM = new JavaDevice(TYPE.ALT, "Java Alternative Algorithm", -2);
    public static final JavaDevice SEQUENTIAL = new JavaDevice(TYPE.SEQ, "Java Sequential", -1);

    private final String description;
    private final long id;

    private JavaDevice(TYPE type, String description, long id) {
        this.type = type;
        this.description = description;
        this.id = id;
    }

    @Override public String getShortDescription() { return description; }
    @Override public long getDeviceId() { return id; }
    @Override public String toString() { return description; }
}
