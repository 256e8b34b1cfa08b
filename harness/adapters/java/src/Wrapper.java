package tfparity;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.tensorflow.Output;
import org.tensorflow.TensorFlow;
import org.tensorflow.op.Op;
import org.tensorflow.op.Scope;
import org.tensorflow.proto.OpDef;
import org.tensorflow.proto.OpDef.AttrDef;

/**
 * An op's generated class. Its {@code create} takes a scope, the inputs, the attributes that are
 * dtypes or have no default, and options for the rest. Class files keep no parameters' names, so
 * the attributes go in the OpDef's order.
 */
record Wrapper(Class<?> generated, OpDef op) {
  private static final Properties CLASSES = new Properties();

  /** Serialized, or every collection would have to mark them. */
  private static final Map<String, ByteString> OP_DEFS = new HashMap<>();

  static {
    try (var index = Wrapper.class.getResourceAsStream("/wrappers.properties")) {
      CLASSES.load(index);
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
    for (OpDef op : TensorFlow.registeredOpList().getOpList()) {
      OP_DEFS.put(op.getName(), op.toByteString());
    }
  }

  static Wrapper of(String op) throws ClassNotFoundException, IOException {
    if (!CLASSES.containsKey(op) || !OP_DEFS.containsKey(op)) {
      throw new Unsupported("TensorFlow Java has no class for " + op);
    }
    return new Wrapper(Class.forName(CLASSES.getProperty(op)), OpDef.parseFrom(OP_DEFS.get(op)));
  }

  /** Each input is an Output, or a List of them. */
  Op call(Scope scope, List<Object> inputs, Map<String, Attr> attrs, Table table) throws Throwable {
    var left = new LinkedHashMap<>(attrs);
    var arguments = new ArrayList<Object>(List.of(scope));
    arguments.addAll(inputs);
    try (var values = new AttrValues(table)) {
      for (AttrDef attr : parameters(attrs)) {
        Attr given = left.remove(attr.getName());
        arguments.add(values.forWrapper(given != null ? given : defaultOf(attr)));
      }
      Method create = create(arguments.size());
      var options = new ArrayList<>();
      for (var attr : left.entrySet()) {
        options.add(option(attr.getKey(), values.forWrapper(attr.getValue())));
      }
      if (optionsOf(create) != null) {
        arguments.add(options.toArray((Object[]) Array.newInstance(optionsOf(create), 0)));
      }
      checkTypes(create, arguments);
      return (Op) Call.invoke(create, null, arguments.toArray());
    }
  }

  /** An overload leaves out all the dtypes that have a default, and has defaults of its own. */
  private List<AttrDef> parameters(Map<String, Attr> given) {
    List<AttrDef> all =
        op.getAttrList().stream()
            .filter(attr -> !isInferred(attr.getName()))
            .filter(attr -> !attr.hasDefaultValue() || attr.getType().contains("type"))
            .toList();
    boolean hasOverload = creates().count() > 1;
    boolean givesDefaulted =
        all.stream().anyMatch(attr -> attr.hasDefaultValue() && given.containsKey(attr.getName()));
    return hasOverload && !givesDefaulted
        ? all.stream().filter(attr -> !attr.hasDefaultValue()).toList()
        : all;
  }

  private boolean isInferred(String attr) {
    return op.getInputArgList().stream()
        .flatMap(arg -> Stream.of(arg.getTypeAttr(), arg.getNumberAttr(), arg.getTypeListAttr()))
        .anyMatch(attr::equals);
  }

  private static Attr defaultOf(AttrDef attr) {
    if (!attr.hasDefaultValue()) {
      throw new Unsupported("the wrapper cannot be called without " + attr.getName());
    }
    var value = attr.getDefaultValue();
    return value.hasList()
        ? new Attr("type", value.getList().getTypeList(), true)
        : new Attr("type", List.of(value.getType()), false);
  }

  private Stream<Method> creates() {
    return Arrays.stream(generated.getDeclaredMethods()).filter(m -> m.getName().equals("create"));
  }

  private Method create(int arguments) {
    return creates()
        .filter(m -> m.getParameterCount() == arguments + (optionsOf(m) == null ? 0 : 1))
        .findAny()
        .orElseThrow(() -> new Unsupported("the wrapper takes other arguments"));
  }

  private static Class<?> optionsOf(Method create) {
    return create.getParameterTypes()[create.getParameterCount() - 1].getComponentType();
  }

  /** An option that has no attribute's name was renamed, as Squeeze's axis was. */
  private Object option(String attr, Object value) throws Throwable {
    // If and While have their options in an interface that they share with a stateless twin.
    List<Method> setters =
        Stream.concat(Stream.of(generated), Arrays.stream(generated.getInterfaces()))
            .flatMap(owner -> Arrays.stream(owner.getDeclaredMethods()))
            .filter(m -> Modifier.isStatic(m.getModifiers()) && m.getParameterCount() == 1)
            .filter(m -> m.getParameterTypes()[0].isInstance(value))
            .toList();
    var renamed =
        setters.stream()
            .filter(m -> op.getAttrList().stream().noneMatch(each -> sets(m, each.getName())));
    Method setter =
        Stream.concat(setters.stream().filter(m -> sets(m, attr)), renamed)
            .findFirst()
            .orElseThrow(() -> new Unsupported("the wrapper has no option for " + attr));
    return Call.invoke(setter, null, value);
  }

  private static boolean sets(Method option, String attr) {
    return option.getName().equalsIgnoreCase(attr.replace("_", ""));
  }

  /** Such a call would not compile. */
  private static void checkTypes(Method create, List<Object> arguments) {
    Class<?>[] types = create.getParameterTypes();
    for (int n = 0; n < types.length; n++) {
      if (!types[n].isInstance(arguments.get(n))) {
        throw new Unsupported("the wrapper takes a " + types[n].getSimpleName() + " there");
      }
    }
  }

  /**
   * Each output has a field and a getter of one name. HotSpot lists fields as they are declared.
   */
  List<Output<?>> outputsOf(Op called) throws Throwable {
    var outputs = new ArrayList<Output<?>>();
    for (Field field : generated.getDeclaredFields()) {
      if (!Modifier.isStatic(field.getModifiers())) {
        Object got = Call.invoke(generated.getMethod(field.getName()), called);
        for (Object output : got instanceof List<?> list ? list : List.of(got)) {
          outputs.add((Output<?>) output);
        }
      }
    }
    return outputs;
  }
}
