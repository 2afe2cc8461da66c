package weft.random;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Writes random expressions from templates. In a template, {@code #i} is an int expression, and likewise {@code #z},
 * {@code #l}, {@code #f} and {@code #d}; {@code #T} has the type that is wanted, and {@code #N} any numeric type.
 */
final class Expressions {
    private static final Pattern HOLE = Pattern.compile("#.");

    private static final String[] NUMERIC = {
        "#T + #T", "#T - #T", "#T * #T", "#T + #T", "#T * #T + #T", "- -#T", "-#T", "Math.min(#T, #T)",
        "Math.max(#T, #T)", "Math.abs(#T)", "min(#T, #T)", "max(#T, #T)", "abs(#T)"};
    private static final String[] INTEGRAL = {
        "#T & #T", "#T | #T", "#T ^ #T", "~#T", "#T << #i", "#T >> #l", "#T >>> #i", "#T >>> 28", "#T / (#T | 1)",
        "#T % (#T | 1)", "#T / 7", "#T % -8", "Math.floorMod(#T, #T | 1)", "Math.floorDiv(#T, #T | 1)",
        "popcount(#T)", "clz(#T)"};
    private static final String[] INTS = {
        "Integer.rotateLeft(#i, #i)", "Integer.reverse(#i)", "Integer.reverseBytes(#i)",
        "Integer.numberOfTrailingZeros(#i)", "Integer.highestOneBit(#i)", "Integer.compareUnsigned(#i, #i)",
        "Integer.divideUnsigned(#i, #i | 1)", "Long.signum(#l)", "Long.compare(#l, #l)", "Long.bitCount(#l)",
        "Float.compare(#f, #f)", "Float.floatToIntBits(#f)", "Math.round(#f)", "round(#f)", "Math.getExponent(#d)",
        "TABLE[#i & 7]", "rows[#i & 63].length", "(#z ? intIn : TABLE)[#i & 7]"};
    private static final String[] LONGS = {
        "Long.rotateRight(#l, #i)", "Long.reverseBytes(#l)", "Long.lowestOneBit(#l)", "Double.doubleToLongBits(#d)",
        "Math.round(#d)", "Integer.toUnsignedLong(#i)", "Math.multiplyHigh(#l, #l)"};
    private static final String[] REALS = {
        "#T / #T", "#T % #T", "fma(#T, #T, #T)", "mad(#T, #T, #T)", "sqrt(#T)", "floor(#T)", "ceil(#T)", "rint(#T)",
        "Math.signum(#T)", "Math.ulp(#T)", "Math.nextUp(#T)", "nextAfter(#T, #T)", "Math.scalb(#T, #i % 300)",
        "IEEEremainder(#T, #T)", "toRadians(#T)", "rsqrt(#T)", "Float.intBitsToFloat(#i)"};
    private static final String[] BOOLEANS = {
        "#N < #N", "#N <= #N", "#N > #N", "#N >= #N", "#N == #N", "#N != #N", "#i < #i", "!(#f >= #f)",
        "(#i & 3) == 0", "(#l & 1) != 0", "#z && #z", "#z || #z", "#z ^ #z", "#z & #z", "!#z", "Float.isNaN(#f)",
        "Double.isInfinite(#d)"};

    /** A local variable, or another place that belongs to the work item. */
    record Variable(String name, Type type, boolean isAssignable) { }

    record Helper(String name, Type result, List<Type> parameters) { }

    final Random random;
    final List<Variable> variables = new ArrayList<>();
    final List<Helper> helpers = new ArrayList<>();
    /** An int expression that may fault. A kernel has one kind at most, since items fault in any order. */
    String risk;
    /** Calls are inlined, so they are rationed. */
    int callsLeft;

    Expressions(Random random) {
        this.random = random;
    }

    String of(Type type, int depth) {
        if (depth <= 0 || random.nextInt(8) == 0) {
            return leaf(type);
        }
        String text = switch (random.nextInt(14)) {
            case 0 -> fill("#z ? #T : #T", type, depth);
            case 1 -> assignment(type, depth);
            case 2 -> call(type, depth);
            case 3 -> fill(type + "In[#i & 63]", type, depth);
            case 4, 5 -> fill(type == Type.BOOLEAN ? "#z" : "(" + type + ") #N", type, depth);
            default -> operation(type, depth);
        };
        return "((" + type + ") (" + text + "))";
    }

    /** Plain, compound, or an increment; a leaf if there is nothing of the type to assign to. */
    String assignment(Type type, int depth) {
        List<Variable> targets = variables.stream().filter(v -> v.type == type && v.isAssignable).toList();
        if (targets.isEmpty()) {
            return leaf(type);
        }
        String form = switch (type) {
            case BOOLEAN -> pick("@ = #z", "@ ^= #z", "@ |= #z");
            case FLOAT, DOUBLE -> pick("@ = #T", "@ += #N", "@ *= #T", "@ -= #T", "@++");
            default -> pick("@ = #T", "@ += #N", "@ *= #i", "@ ^= #l", "@ >>>= #i", "@ -= #T", "@++", "--@");
        };
        return fill(form.replace("@", pick(targets).name), type, depth);
    }

    String fill(String template, Type type, int depth) {
        return HOLE.matcher(template).replaceAll(hole -> of(typeOf(hole.group().charAt(1), type), depth - 1));
    }

    private Type typeOf(char hole, Type wanted) {
        return switch (hole) {
            case 'z' -> Type.BOOLEAN;
            case 'i' -> Type.INT;
            case 'l' -> Type.LONG;
            case 'f' -> Type.FLOAT;
            case 'd' -> Type.DOUBLE;
            case 'N' -> Type.values()[1 + random.nextInt(Type.values().length - 1)];
            default -> wanted;
        };
    }

    Type anyType() {
        return random.nextInt(3) == 0 ? Type.INT : pick(List.of(Type.values()));
    }

    String pick(String... choices) {
        return pick(List.of(choices));
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private String operation(Type type, int depth) {
        if (type == Type.INT && risk != null && random.nextInt(25) == 0) {
            return fill(risk, type, depth);
        }
        String[] templates = type == Type.BOOLEAN ? BOOLEANS : switch (random.nextInt(5)) {
            case 0, 1 -> NUMERIC;
            case 2, 3 -> type.isReal() ? REALS : INTEGRAL;
            default -> type.isReal() ? NUMERIC : type == Type.LONG ? LONGS : INTS;
        };
        return fill(pick(templates), type, depth);
    }

    private String call(Type type, int depth) {
        List<Helper> fitting = helpers.stream().filter(h -> (h.result == Type.BOOLEAN) == (type == Type.BOOLEAN))
                .toList();
        if (fitting.isEmpty() || callsLeft-- <= 0) {
            return operation(type, depth);
        }
        Helper helper = pick(fitting);
        return helper.parameters.stream().map(parameter -> of(parameter, depth - 1))
                .collect(Collectors.joining(", ", helper.name + "(", ")"));
    }

    private String leaf(Type type) {
        List<Variable> fitting = variables.stream().filter(v -> v.type == type).toList();
        return switch (random.nextInt(10)) {
            case 0, 1 -> literal(type);
            case 2 -> type + "Field";
            case 3 -> type == Type.INT
                    ? pick("getGlobalId()", "getLocalId()", "getGroupId()", "getPassId()", "getGlobalSize()")
                    : literal(type);
            default -> fitting.isEmpty() || random.nextInt(5) == 0
                    ? type + "In[(getGlobalId() + " + random.nextInt(RandomKernel.INPUTS) + ") & 63]"
                    : pick(fitting).name;
        };
    }

    private String literal(Type type) {
        if (type == Type.BOOLEAN) {
            return String.valueOf(random.nextBoolean());
        }
        if (!type.isReal()) {
            return "((" + type + ") " + RandomKernel.integer(random) + "L)";
        }
        double value = RandomKernel.real(random);
        String text = Double.isFinite(value) ? "" + value : (Double.isNaN(value) ? 0 : Math.signum(value)) + " / 0";
        return "((" + type + ") (" + text + "))";
    }
}
