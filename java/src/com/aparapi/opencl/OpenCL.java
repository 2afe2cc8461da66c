package com.aparapi.opencl;

import com.aparapi.ProfileInfo;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.List;

/**
 * The base of an interface whose methods are kernels in OpenCL C.
 *
 * @param <T> that interface
 */
public interface OpenCL<T> {
    String CL_KHR_3D_IMAGE_WRITES = "cl_khr_3d_image_writes";
    String CL_KHR_BYTE_ADDRESSABLE_SUPPORT = "cl_khr_byte_addressable_store";
    String CL_KHR_FP16 = "cl_khr_fp16";
    String CL_KHR_FP64 = "cl_khr_fp64";
    String CL_KHR_GLOBAL_INT32_BASE_ATOMICS = "cl_khr_global_int32_base_atomics";
    String CL_KHR_GLOBAL_INT32_EXTENDED_ATOMICS = "cl_khr_global_int32_extended_atomics";
    String CL_KHR_GL_SHARING = "cl_khr_gl_sharing";
    String CL_KHR_INT64_BASE_ATOMICS = "cl_khr_int64_base_atomics";
    String CL_KHR_INT64_EXTENDED_ATOMICS = "cl_khr_int64_extended_atomics";
    String CL_KHR_LOCAL_INT32_BASE_ATOMICS = "cl_khr_local_int32_base_atomics";
    String CL_KHR_LOCAL_INT32_EXTENDED_ATOMICS = "cl_khr_local_int32_extended_atomics";
    String CL_KHR_SELECT_FPROUNDING_MODE = "cl_khr_select_fprounding_mode";

    /** The text of the program. */
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.TYPE)
    @interface Source {
        String value();
    }

    /** Where the program is on the class path. */
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.TYPE)
    @interface Resource {
        String value();
    }

    /** The body of one kernel. */
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.METHOD)
    @interface Kernel {
        String value();
    }

    /** A scalar, by name. */
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.PARAMETER)
    @interface Arg {
        String value();
    }

    /** An array that is uploaded. */
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.PARAMETER)
    @interface GlobalReadOnly {
        String value();
    }

    /** An array that is downloaded. */
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.PARAMETER)
    @interface GlobalWriteOnly {
        String value();
    }

    /** An array that goes both ways. */
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.PARAMETER)
    @interface GlobalReadWrite {
        String value();
    }

    /** An array for each group. */
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.PARAMETER)
    @interface Local {
        String value();
    }

    /** An array in constant memory. */
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.PARAMETER)
    @interface Constant {
        String value();
    }

    /** Has no effect. */
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.PARAMETER)
    @interface Put { }

    /** Has no effect. */
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.PARAMETER)
    @interface Get { }

    T put(boolean[] array);
    T put(byte[] array);
    T put(char[] array);
    T put(short[] array);
    T put(int[] array);
    T put(float[] array);
    T put(double[] array);

    T get(boolean[] array);
    T get(byte[] array);
    T get(char[] array);
    T get(short[] array);
    T get(int[] array);
    T get(float[] array);
    T get(double[] array);

    T begin();
    T end();
    T dispose();
    List<ProfileInfo> getProfileInfo();
}
