package weft.language;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static weft.support.Checks.assertFaults;

import org.junit.Test;

/** A fault's cause is what plain Java throws, from the same line. */
public class ExceptionsTest {
    static final class Odd extends RuntimeException {
        private static final long serialVersionUID = 1;

        private Odd(int code) { super("code " + code); }
    }

    @Test
    public void messagesCarryTheItemsNumbers() {
        class Throwing extends Formula {
            int kind;

            void require(boolean condition, String what) {
                if (!condition) {
                    throw new IllegalStateException("no " + what);
                }
            }

            @Override long value(int i) {
                switch (i == 70 ? kind : -1) {
                    case 0: throw new IllegalArgumentException("item " + i + " has " + i / 4f + " \u00e9");
                    case 1: throw new ArithmeticException(new StringBuilder("big ").append(-i * 1e300).toString());
                    case 2: throw new Odd(i);
                    case 3: throw new UnsupportedOperationException(null, null);
                    case 4: return Math.addExact(Integer.MAX_VALUE, i);
                    default: require(i != 70, "luck");
                }
                return i;
            }
        }
        Throwing kernel = new Throwing();
        for (String message : new String[] {"item 70 has 17.5 \u00e9", "big " + -70 * 1e300, "code 70", null,
            "integer overflow", "no luck"}) {
            kernel.checkFault(message);
            kernel.kind++;
        }
    }

    enum Stage {
        EARLY, LATE {
            @Override public String toString() { return "too late"; }
        }
    }

    @Test
    public void soDoTheyTheConstantsOfAnEnum() {
        Stage[] stages = {Stage.EARLY, Stage.LATE, null};
        class Unexpected extends Formula {
            int item;

            @Override long value(int i) {
                if (i == item) {
                    throw new IllegalStateException("Unexpected value: " + stages[i] + " in " + i);
                }
                return i;
            }
        }
        Unexpected kernel = new Unexpected();
        for (; kernel.item < stages.length; kernel.item++) {
            kernel.checkFault("Unexpected value: " + stages[kernel.item] + " in " + kernel.item);
        }
    }

    @Test
    public void assertionsFollowTheClassesSetting() {
        // Each nested class asks its outermost one as it is initialized.
        getClass().getClassLoader().setClassAssertionStatus(getClass().getName(), true);
        new Formula() {
            @Override long value(int i) {
                assert i != 9 : "bad " + i;
                return i;
            }
        }.checkFault("bad 9");
        getClass().getClassLoader().setClassAssertionStatus(getClass().getName(), false);
        new Formula() {
            @Override long value(int i) {
                assert i != 9 : Integer.toHexString(i);
                return i;
            }
        }.check();
    }

    @Test
    public void nullsIndexesAndCasts() {
        class Holder {
            int value;
        }
        int[][] rows = {{1}, null, {}};
        Object[] things = {new Holder(), null, rows[0]};
        class Failing extends Formula {
            int kind;
            Holder absent;
            float[] missing;

            @Override long value(int i) {
                switch (i == 1 ? kind : -1) {
                    case 0: return rows[i][0];
                    case 1: return rows[i + 1][0];
                    case 2: return ((Holder) things[i]).value;
                    case 3: return ((Holder) things[i + 1]).value;
                    case 4: return absent.value;
                    case 5: return missing.length;
                    case 6: return (new int[2])[-i];
                    case 7: return (new int[-2]).length;
                    case 8: return i / (i - 1L);
                    case 9:
                        System.arraycopy(rows[0], 0, new int[3], i, 2);
                        return 0;
                    default: return 0;
                }
            }
        }
        Failing kernel = new Failing();
        for (; kernel.kind < 10; kernel.kind++) {
            kernel.checkFault();
        }
        kernel.check();
        kernel.kind = 6;
        kernel.checkFault("Index -1 out of bounds for length 2");
    }

    static final class Broken {
        static final int VALUE = Integer.parseInt("x");

        private Broken() { }
    }

    @Test
    public void aFailedInitializerFaultsOnlyWhereItIsReached() {
        class Reaching extends Formula {
            boolean reaches;

            @Override long value(int i) { return reaches ? Broken.VALUE : i; }
        }
        Reaching kernel = new Reaching();
        kernel.check();
        kernel.reaches = true;
        Throwable first = assertFaults(ExceptionInInitializerError.class, () -> kernel.execute(1));
        assertEquals(NumberFormatException.class, first.getCause().getClass());
        assertFaults(NoClassDefFoundError.class, () -> kernel.execute(1));
    }

    @Test
    public void aHandlerThatNothingCanReachIsCompiled() {
        int[] table = {1, 2, 3};
        new Formula() {
            @Override long value(int i) {
                long total = 0;
                try {
                    total = table[i % 3];
                } catch (IllegalStateException e) {
                    System.out.println(e);
                }
                try {
                    total += i / 3;
                } finally {
                    total++;
                }
                return total;
            }
        }.check();
    }

    @Test
    public void aPrivateArrayMayNotBeLongerThanDeclared() {
        assertThrows(IllegalStateException.class, () -> new Formula() {
            @PrivateMemorySpace(2) final int[] own = new int[3];

            @Override long value(int i) { return own[0]; }
        }.execute(1));
    }
}
