package tfparity;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * A decoded request. The verbs are the public methods of the classes {@code *Verbs}: {@code
 * graph.op_type} is {@code GraphVerbs.opType}, and arguments go by their parameters' names.
 */
record Call(Method verb, int on, Object[] arguments) {
  /** In place of a parameter of type Table, which each round of a script has its own of. */
  private static final Object TABLE = new Object();

  private static final Map<String, Method> VERBS = new HashMap<>();

  static {
    Map.of(
            "worker", WorkerVerbs.class,
            "binding", BindingVerbs.class,
            "held", HeldVerbs.class,
            "tensor", TensorVerbs.class,
            "context", ContextVerbs.class,
            "handle", HandleVerbs.class,
            "graph", GraphVerbs.class,
            "session", SessionVerbs.class,
            "function", FunctionVerbs.class)
        .forEach(Call::register);
  }

  private static void register(String kind, Class<?> verbs) {
    for (Class<?> owner = verbs; owner != Object.class; owner = owner.getSuperclass()) {
      for (Method method : owner.getDeclaredMethods()) {
        if (Modifier.isPublic(method.getModifiers())) {
          VERBS.putIfAbsent(kind + "." + wireName(method.getName()), method);
        }
      }
    }
  }

  /** A name that Java has a use for, such as {@code wait}, ends in an underscore here. */
  private static String wireName(String name) {
    return name.replaceAll("_$", "").replaceAll("[A-Z]", "_$0").toLowerCase(Locale.ROOT);
  }

  static Call of(Request request) {
    Method verb = VERBS.get(request.verb());
    if (verb == null) {
      throw new Unsupported("TensorFlow Java has no counterpart of " + request.verb());
    }
    var arguments = Arrays.stream(verb.getParameters()).map(each -> decode(each, request));
    return new Call(verb, request.on(), arguments.toArray());
  }

  private static Object decode(Parameter parameter, Request request) {
    if (parameter.getType() == Table.class) {
      return TABLE;
    }
    var argument = request.args().get(wireName(parameter.getName()));
    return Json.GSON.fromJson(argument, parameter.getParameterizedType());
  }

  /** The verb's result, with numbers in place of the objects that it made. */
  Object run(Table table) throws Throwable {
    Object[] given = arguments.clone();
    Arrays.setAll(given, n -> given[n] == TABLE ? table : given[n]);
    Object result = invoke(verb, table.at(on), given);
    return result instanceof List<?> list
        ? list.stream().map(table::numbered).toList()
        : table.numbered(result);
  }

  /** A verb declares the exceptions that are an ordinary refusal of that verb alone. */
  boolean declares(Throwable thrown) {
    return Arrays.stream(verb.getExceptionTypes())
        .anyMatch(declared -> declared != Throwable.class && declared.isInstance(thrown));
  }

  /** Throws what the method throws. Arguments that do not fit it are the adapter's slip. */
  static Object invoke(Method method, Object target, Object... arguments) throws Throwable {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException wrapped) {
      throw wrapped.getCause();
    } catch (IllegalArgumentException misfit) {
      throw new AssertionError("the arguments do not fit " + method, misfit);
    }
  }
}
