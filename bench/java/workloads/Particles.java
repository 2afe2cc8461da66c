import java.nio.FloatBuffer;
import java.util.Arrays;

/** One light step for an array of objects: particles that fall and bounce. */
final class Particles extends Workload {
    static final float GRAVITY = 9.8f;
    static final int FIELDS = 6;

    final Particle[] particles;
    float timeStep = 0.01f;

    static final class Particle {
        float x, y, z, vx, vy, vz;

        void advance(float dt) {
            vy = vy - GRAVITY * dt;
            x = x + vx * dt;
            y = y + vy * dt;
            z = z + vz * dt;
            if (y < 0) {
                y = -y;
                vy = -vy;
            }
        }
    }

    Particles(Setting setting) {
        particles = new Particle[setting.size(10000, 1000000)];
        Arrays.setAll(particles, i -> new Particle());
        float[] fields = new float[FIELDS * particles.length];
        for (int i = 0; i < fields.length; i++) {
            fields[i] = i % FIELDS < FIELDS / 2 ? setting.randomFloat(0, 10) : setting.randomFloat(-1, 1);
        }
        restore(fields);
        describe(setting.range(particles.length), null, 1e-6);
        outliers = 1e-5;
    }

    @Override public void run() {
        particles[getGlobalId()].advance(timeStep);
    }

    @Override void streams() {
        Arrays.stream(particles).parallel().forEach(particle -> particle.advance(timeStep));
    }

    @Override Object snapshot() {
        FloatBuffer fields = FloatBuffer.allocate(FIELDS * particles.length);
        for (Particle p : particles) {
            fields.put(p.x).put(p.y).put(p.z).put(p.vx).put(p.vy).put(p.vz);
        }
        return fields.array();
    }

    @Override void restore(Object snapshot) {
        FloatBuffer fields = FloatBuffer.wrap((float[]) snapshot);
        for (Particle p : particles) {
            p.x = fields.get();
            p.y = fields.get();
            p.z = fields.get();
            p.vx = fields.get();
            p.vy = fields.get();
            p.vz = fields.get();
        }
    }
}
