package com.aparapi.internal.engine;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URISyntaxException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.CodeSource;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Loads the native library from the jar. Unpacking it takes longer than all else in a first execute, so it is kept in
 * the user's cache folder, named by its checksum and size, and in a temporary file only where that cannot be trusted.
 */
final class NativeLibrary {
    private static final String PLATFORM =
            System.getProperty("os.name").toLowerCase(Locale.ROOT) + "-" + System.getProperty("os.arch");
    private static final String RESOURCE = "com/aparapi/internal/engine/" + PLATFORM + "/libweft_jni.so";

    /** A complete copy has this time of modification, which any later write replaces. */
    private static final FileTime INTACT = FileTime.fromMillis(1_000_000_000_000L);
    private static final int GROUP_WRITES = 0020;
    private static final int OTHERS_WRITE = 0002;
    private static final int STICKY = 01000;
    private static final int COPY_BYTES = 256 * 1024;
    private static final long UNUSED_MILLIS = 60 * 60 * 1000;

    /** Null if the library is loaded. */
    static final String PROBLEM = load();

    private NativeLibrary() { }

    private static String load() {
        try {
            if (!loadFromCache()) {
                loadTemporaryCopy();
            }
            return null;
        } catch (IOException | UnsatisfiedLinkError | RuntimeException e) {
            return "cannot load the native library: " + e.getMessage();
        }
    }

    /** False also if another class loader has the cached file, since the JVM gives a library to only one. */
    private static boolean loadFromCache() {
        try {
            Path folder = privateFolder();
            if (folder == null) {
                return false;
            }
            Path library = folder.resolve(nameByContents());
            if (!Files.isRegularFile(library) || !Files.getLastModifiedTime(library).equals(INTACT)) {
                removeOldCopies(folder);
                publish(library);
            }
            System.load(library.toString());
            return true;
        } catch (IOException | UnsatisfiedLinkError | RuntimeException e) {
            return false;
        }
    }

    private static void loadTemporaryCopy() throws IOException {
        Path copy = unpack(Path.of(System.getProperty("java.io.tmpdir")));
        try {
            System.load(copy.toAbsolutePath().toString());
        } finally {
            Files.delete(copy);
        }
    }

    // ---- The cache folder ----

    private static Path cacheFolder() {
        String[][] places = {{"WEFT_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "weft"}, {"HOME", ".cache/weft"}};
        for (String[] place : places) {
            String folder = System.getenv(place[0]);
            if (folder != null && !folder.isEmpty()) {
                return Path.of(folder, place[1]);
            }
        }
        return null;
    }

    /** A folder that no other user can write to or replace, or null. */
    private static Path privateFolder() throws IOException {
        Path cache = cacheFolder();
        if (cache == null) {
            return null;
        }
        int user = (Integer) Files.getAttribute(Path.of("/proc/self"), "unix:uid");
        Path folder = cache.resolve("native-" + user);
        if (!Files.isDirectory(folder)) {
            Files.createDirectories(folder, ownerOnly());
        }
        folder = folder.toRealPath();
        for (Path above = folder; above != null; above = above.getParent()) {
            Map<String, Object> attributes = Files.readAttributes(above, "unix:uid,mode", LinkOption.NOFOLLOW_LINKS);
            int owner = (Integer) attributes.get("uid");
            int mode = (Integer) attributes.get("mode");
            boolean isSafe = above.equals(folder) ? owner == user && (mode & (GROUP_WRITES | OTHERS_WRITE)) == 0
                    : (owner == user || owner == 0) && ((mode & OTHERS_WRITE) == 0 || (mode & STICKY) != 0);
            if (!isSafe) {
                return null;
            }
        }
        return folder;
    }

    /** Keeps the newest, which another program may still be using, and any that is being written. */
    private static void removeOldCopies(Path folder) throws IOException {
        File[] copies = folder.toFile().listFiles();
        long[] published = new long[copies.length];
        long newest = 0;
        for (int i = 0; i < copies.length; i++) {
            published[i] = ((FileTime) Files.getAttribute(copies[i].toPath(), "unix:ctime")).toMillis();
            newest = Math.max(newest, published[i]);
        }
        for (int i = 0; i < copies.length; i++) {
            if (published[i] < Math.min(newest, System.currentTimeMillis() - UNUSED_MILLIS)) {
                Files.deleteIfExists(copies[i].toPath());
            }
        }
    }

    private static void publish(Path library) throws IOException {
        Path copy = unpack(library.getParent());
        try {
            Files.setLastModifiedTime(copy, INTACT);
            Files.move(copy, library, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(copy);
        }
    }

    // ---- The jar ----

    private static InputStream open() throws IOException {
        InputStream in = Reflection.openResource(NativeLibrary.class, RESOURCE);
        if (in == null) {
            throw new IOException("the jar has none for " + PLATFORM);
        }
        return in;
    }

    /** A jar lists each entry's checksum. Anywhere else it takes a pass over the library. */
    private static String nameByContents() throws IOException {
        CodeSource source = NativeLibrary.class.getProtectionDomain().getCodeSource();
        try (ZipFile jar = new ZipFile(new File(source.getLocation().toURI()))) {
            ZipEntry entry = jar.getEntry(RESOURCE);
            return nameOf(entry.getCrc(), entry.getSize());
        } catch (IOException | URISyntaxException | RuntimeException notInPlainJar) {
            try (CheckedInputStream in = new CheckedInputStream(open(), new CRC32())) {
                long size = in.transferTo(OutputStream.nullOutputStream());
                return nameOf(in.getChecksum().getValue(), size);
            }
        }
    }

    private static String nameOf(long checksum, long size) {
        return "libweft_jni-" + Long.toHexString(checksum) + "-" + size + ".so";
    }

    /** Into a new file that only this user can write. Files.createTempFile would start SecureRandom, which is slow. */
    private static Path unpack(Path folder) throws IOException {
        Path copy = folder.resolve("libweft_jni-" + System.nanoTime() + ".tmp");
        try (InputStream in = open(); FileChannel out = FileChannel.open(copy,
                Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE), ownerOnly())) {
            try {
                OutputStream stream = Channels.newOutputStream(out);
                byte[] buffer = new byte[COPY_BYTES];
                for (int size; (size = in.readNBytes(buffer, 0, buffer.length)) > 0;) {
                    stream.write(buffer, 0, size);
                }
                out.force(false);
                return copy;
            } catch (IOException e) {
                Files.delete(copy);
                throw e;
            }
        }
    }

    private static FileAttribute<?> ownerOnly() {
        return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------"));
    }
}
