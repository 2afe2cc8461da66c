package weft.random;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import weft.random.Expressions.Helper;
import weft.random.Expressions.Variable;

/** Writes the source of one race-free kernel from a seed. Every loop is bounded, and every jump is conditional. */
final class KernelWriter {
    private static final int DEPTH = 3;

    private final Random random;
    private final Expressions expressions;
    private final List<Variable> variables;
    private final List<String> loops = new ArrayList<>();
    private final StringBuilder source = new StringBuilder();
    private int indent;
    private int names;
    private int statementsLeft;
    /** Null where the code may not return, since a barrier follows. */
    private String returnStatement;
    private Type result;

    private KernelWriter(long seed) {
        random = new Random(new Random(seed).nextLong() ^ seed << 20);
        expressions = new Expressions(random);
        variables = expressions.variables;
    }

    static String className(long seed) {
        return "Seed" + seed;
    }

    static String write(long seed) {
        return new KernelWriter(seed).kernel(className(seed));
    }

    private String kernel(String name) {
        if (random.nextInt(8) == 0) {
            expressions.risk = expressions.pick("#i / #i", "intIn[#i & 64]", "rows[#i & 63][0]");
        }
        open("public class " + name + " extends weft.random.RandomKernel");
        line("@Local(groupMultiplier = 1) long[] shared;");
        line("@PrivateMemorySpace(4) short[] own;");
        line("int scratch;");
        for (int count = random.nextInt(3); count > 0; count--) {
            helper();
        }
        run();
        close("");
        return source.toString();
    }

    private void helper() {
        result = expressions.anyType();
        List<Type> parameters = Stream.generate(expressions::anyType).limit(1 + random.nextInt(3)).toList();
        List<String> declarations = new ArrayList<>();
        for (Type type : parameters) {
            variables.add(new Variable(name("p"), type, true));
            declarations.add(type + " " + variables.get(variables.size() - 1).name());
        }
        Helper helper = new Helper(name("helper"), result, parameters);
        open(expressions.pick("", "private ", "final ") + result + " " + helper.name() + "("
                + String.join(", ", declarations) + ")");
        returnStatement = "return #T;";
        body(4, 1);
        line(fill(returnStatement));
        close("");
        variables.clear();
        expressions.helpers.add(helper);
    }

    private void run() {
        open("@Override public void run()");
        line("int id = getGlobalId();");
        line("scratch = id * 3;");
        variables.add(new Variable("id", Type.INT, false));
        variables.add(new Variable("scratch", Type.INT, true));
        variables.add(new Variable("own[id & 3]", Type.SHORT, true));
        variables.add(new Variable("cells[id].count", Type.INT, true));
        variables.add(new Variable("cells[id].weight", Type.DOUBLE, true));
        for (int i = 0; i < 3; i++) {
            declare();
        }
        if (random.nextInt(6) == 0) {
            returnStatement = null;
            body(5, 1);
            line(fill("shared[getLocalId()] += #l;"));
            line("localBarrier();");
            variables.add(new Variable("shared[(getLocalId() + 5) % getLocalSize()]", Type.LONG, false));
        }
        returnStatement = "return;";
        for (Type type : Type.values()) {
            variables.add(new Variable(type + "Out[id]", type, true));
        }
        body(6 + random.nextInt(12), 3);
        for (Variable variable : variables) {
            if (!variable.name().contains("Out")) {
                line("longOut[id] = longOut[id] * 31 + " + bitsOf(variable) + ";");
            }
        }
        close("");
    }

    private static String bitsOf(Variable variable) {
        return switch (variable.type()) {
            case BOOLEAN -> "(" + variable.name() + " ? 1 : 0)";
            case FLOAT, DOUBLE -> "Double.doubleToLongBits(" + variable.name() + ")";
            default -> variable.name();
        };
    }

    private void body(int statements, int calls) {
        statementsLeft = statements;
        expressions.callsLeft = calls;
        while (statementsLeft > 0) {
            statement();
        }
    }

    private void block() {
        int visible = variables.size();
        for (int count = 1 + random.nextInt(3); count > 0; count--) {
            statement();
        }
        variables.subList(visible, variables.size()).clear();
    }

    private void statement() {
        boolean mayNest = statementsLeft-- > 0 && indent < 6;
        switch (random.nextInt(mayNest ? 15 : 9)) {
            case 0 -> declare();
            case 1 -> declareArray();
            case 2, 3 -> jump();
            case 4 -> line(fill(expressions.pick("atomicAdd(counters[0], #i);", "atomicMax(counters[1], #i);")));
            case 9, 10 -> branch();
            case 11, 12, 13 -> loop();
            case 14 -> choice();
            default -> assign();
        }
    }

    private void declare() {
        Variable variable = new Variable(name("v"), expressions.anyType(), true);
        line(variable.type() + " " + variable.name() + " = " + expressions.of(variable.type(), DEPTH) + ";");
        variables.add(variable);
    }

    private void declareArray() {
        Type type = expressions.anyType();
        String array = name("a");
        String index = name("k");
        line(type + "[] " + array + " = "
                + expressions.fill(expressions.pick("new " + type + "[4]", "{#T, #T, #T, #T}"), type, 2) + ";");
        line(fill("int " + index + " = #i;"));
        variables.add(new Variable(index, Type.INT, true));
        variables.add(new Variable(array + "[" + index + "++ & 3]", type, true));
        variables.add(new Variable(array + "[" + random.nextInt(4) + "]", type, true));
    }

    private void assign() {
        Type type = expressions.pick(variables.stream().filter(Variable::isAssignable).toList()).type();
        line(expressions.assignment(type, DEPTH + 1) + ";");
    }

    private void jump() {
        if (!loops.isEmpty() && random.nextInt(5) != 0) {
            line(fill("if (#z) " + expressions.pick("break", "continue")
                    + expressions.pick("", " " + expressions.pick(loops)) + ";"));
        } else if (returnStatement != null && random.nextInt(2) == 0) {
            line(fill("if ((#i & 7) == 3) " + returnStatement));
        } else {
            assign();
        }
    }

    private void branch() {
        open(fill("if (#z)"));
        block();
        if (random.nextBoolean()) {
            close("");
            open("else");
            block();
        }
        close("");
    }

    private void loop() {
        String label = name("loop");
        String counter = name("n");
        String ending = "";
        switch (random.nextInt(4)) {
            case 0, 1 -> open(fill(label + expressions.pick(": for (int @ : TABLE)", ": for (int @ : rows[#i & 63])",
                    ": for (int @ = 0; @ < (#i & 7); @++)", ": for (int @ = 3; @ > 0; @--)").replace("@", counter)));
            case 2 -> {
                line(fill("int " + counter + " = #i & 7;"));
                open(fill(label + ": while (" + counter + "-- > 0 && (#z || " + counter + " > 2))"));
            }
            default -> {
                line("int " + counter + " = 0;");
                ending = fill(" while (++" + counter + " < (#i & 3));");
                open(label + ": do");
            }
        }
        loops.add(label);
        variables.add(new Variable(counter, Type.INT, false));
        block();
        variables.remove(variables.size() - 1);
        loops.remove(label);
        close(ending);
    }

    /** A dense or a sparse switch, whose cases may fall through and whose default may be anywhere. */
    private void choice() {
        int stride = random.nextBoolean() ? 1 : 1000;
        int cases = 2 + random.nextInt(3);
        int fallback = random.nextInt(cases + 1);
        open(fill("switch (#i % 4 * " + stride + ")"));
        for (int i = 0; i < cases; i++) {
            open(i == fallback ? "default:" : "case " + (i - 1) * stride + ":");
            block();
            close(random.nextInt(3) == 0 ? "" : " break;");
        }
        close("");
    }

    private String fill(String template) {
        return expressions.fill(template, result, DEPTH);
    }

    private String name(String prefix) {
        return prefix + names++;
    }

    private void open(String header) {
        line(header + " {");
        indent++;
    }

    private void close(String ending) {
        indent--;
        line("}" + ending);
    }

    private void line(String text) {
        source.append("    ".repeat(indent)).append(text).append('\n');
    }
}
