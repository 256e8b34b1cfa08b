package tfparity;

import java.util.List;
import java.util.Map;
import org.tensorflow.DeviceSpec;
import org.tensorflow.EagerSession;
import org.tensorflow.op.OpScope;
import org.tensorflow.op.Scope;
import org.tensorflow.op.core.Constant;
import org.tensorflow.types.family.TType;

/** An eager session. */
final class ContextVerbs extends Remote<EagerSession> {
  private static final DeviceSpec HOST = Operations.device("/device:CPU:0");

  private final boolean isAsynchronous;

  ContextVerbs(EagerSession session, boolean isAsynchronous) {
    super(session);
    this.isAsynchronous = isAsynchronous;
  }

  public HandleVerbs handle(HostArray array) {
    try (TType tensor = array.toTensor()) {
      return constant(tensor);
    }
  }

  public HandleVerbs wrap(Table table, int tensor) {
    return constant((TType) table.at(tensor, TensorVerbs.class).get());
  }

  private HandleVerbs constant(TType tensor) {
    return new HandleVerbs(Constant.create(scope(Constant.OP_NAME, HOST), tensor).asOutput());
  }

  public List<HandleVerbs> execute(
      Table table, String op, List<Input> inputs, DeviceSpec device, Map<String, Attr> attrs) {
    var builder = get().opBuilder(op, op, scope(op, device));
    var operation = Operations.build(builder, resolve(inputs, table), attrs, table);
    return Operations.outputsOf(operation).stream().map(HandleVerbs::new).toList();
  }

  public List<HandleVerbs> call(
      Table table, String op, List<Input> inputs, DeviceSpec device, Map<String, Attr> attrs)
      throws Throwable {
    var wrapper = Wrapper.of(op);
    var called = wrapper.call(scope(op, device), resolve(inputs, table), attrs, table);
    return wrapper.outputsOf(called).stream().map(HandleVerbs::new).toList();
  }

  public void wait_() {
    if (isAsynchronous) {
      throw new Unsupported("an EagerSession cannot be waited for");
    }
  }

  public void addFunction(Table table, int function) {
    get().attachFunction(table.at(function, FunctionVerbs.class).get());
  }

  /** A new one each time: threads may share a session, but not a scope. */
  private Scope scope(String op, DeviceSpec device) {
    if (!get().isOpEnabled(op)) {
      throw new Unsupported("an EagerSession does not run " + op);
    }
    return new OpScope(get()).withDevice(device);
  }

  private static List<Object> resolve(List<Input> inputs, Table table) {
    return inputs.stream()
        .map(input -> input.resolve(n -> table.at(n.getAsInt(), HandleVerbs.class).get()))
        .toList();
  }
}
