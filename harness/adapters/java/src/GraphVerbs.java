package tfparity;

import com.google.protobuf.InvalidProtocolBufferException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.tensorflow.ConcreteFunction;
import org.tensorflow.DeviceSpec;
import org.tensorflow.Graph;
import org.tensorflow.GraphOperation;
import org.tensorflow.Operand;
import org.tensorflow.Operation;
import org.tensorflow.Output;
import org.tensorflow.Session;
import org.tensorflow.Signature;
import org.tensorflow.ndarray.Shape;
import org.tensorflow.op.Scope;
import org.tensorflow.proto.ConfigProto;
import org.tensorflow.proto.DataType;
import org.tensorflow.proto.GraphDef;

/** A graph. */
class GraphVerbs extends Remote<Graph> {
  record Called(String operation, List<String> outputs) {}

  private final List<SessionVerbs> sessions = new CopyOnWriteArrayList<>();

  GraphVerbs(Graph graph) {
    super(graph);
  }

  public String add(
      Table table,
      String op,
      List<Input> inputs,
      String name,
      DeviceSpec device,
      List<String> controlInputs,
      List<String> colocateWith,
      Map<String, Attr> attrs) {
    if (!colocateWith.isEmpty()) {
      throw new Unsupported("TensorFlow Java cannot colocate operations");
    }
    List<Operation> controls = controlInputs.stream().<Operation>map(this::operation).toList();
    List<Object> operands = resolve(inputs);
    Scope scope = get().baseScope().withDevice(device).withControlDependencyOps(controls);
    return Operations.build(get().opBuilder(op, name, scope), operands, attrs, table).name();
  }

  public Called call(
      Table table,
      String op,
      List<Input> inputs,
      String name,
      DeviceSpec device,
      Map<String, Attr> attrs)
      throws Throwable {
    if (!Scope.isValidOpName(name)) {
      throw new Unsupported("a scope allows fewer characters in a name than the library does");
    }
    var wrapper = Wrapper.of(op);
    Scope scope = get().baseScope().withDevice(device).withName(name);
    var called = wrapper.call(scope, resolve(inputs), attrs, table);
    return new Called(called.op().name(), outputNames(wrapper.outputsOf(called)));
  }

  public List<String> whileLoop(
      String test, String step, String x, String limit, String by, String name) {
    var variables = outputs(List.of(x, limit, by));
    return outputNames(List.of(ControlFlow.whileLoop(get(), test, step, variables, name)));
  }

  public String cond(String predicate, String then, String otherwise, String x, String name) {
    return ControlFlow.cond(get(), output(predicate), then, otherwise, output(x), name).name();
  }

  public List<String> gradients(List<String> ys, List<String> xs, List<String> seeds) {
    var weights = seeds == null ? null : outputs(seeds);
    return outputNames(List.of(get().addGradients(null, outputs(ys), outputs(xs), weights)));
  }

  public FunctionVerbs toFunction(
      String name, List<String> inputs, List<String> outputs, List<String> outputNames) {
    if (outputNames != null) {
      throw new Unsupported("a Signature's keys do not name the results in the library");
    }
    var signature = Signature.builder(name);
    for (int n = 0; n < inputs.size(); n++) {
      signature.input("input" + n, output(inputs.get(n)));
    }
    for (int n = 0; n < outputs.size(); n++) {
      signature.output("output" + n, output(outputs.get(n)));
    }
    return new FunctionVerbs(ConcreteFunction.create(signature.build(), get()));
  }

  public void addFunction(Table table, int function) {
    get().attachFunction(table.at(function, FunctionVerbs.class).get());
  }

  public byte[] graphDef() {
    return get().toGraphDef().toByteArray();
  }

  public Map<String, List<String>> importGraphDef(
      byte[] graphDef,
      String prefix,
      Map<String, String> inputMap,
      List<String> controlInputs,
      Map<String, String> controlMap,
      List<String> returnOutputs,
      List<String> returnOperations)
      throws InvalidProtocolBufferException {
    if (Stream.of(inputMap, controlMap).anyMatch(map -> map != null && !map.isEmpty())
        || !Stream.of(controlInputs, returnOutputs, returnOperations).allMatch(List::isEmpty)) {
      throw new Unsupported("TensorFlow Java imports with only a prefix");
    }
    get().importGraphDef(GraphDef.parseFrom(graphDef), prefix);
    return Map.of("outputs", List.of(), "operations", List.of(), "unused_mappings", List.of());
  }

  public List<String> operations() {
    var names = new ArrayList<String>();
    get().operations().forEachRemaining(operation -> names.add(operation.name()));
    return names;
  }

  public String opType(String operation) {
    return operation(operation).type();
  }

  public String device(String operation) {
    return operation(operation).device();
  }

  public List<String> inputs(String operation) {
    return outputNames(operation(operation).inputs());
  }

  public List<String> outputs(String operation) {
    return outputNames(Operations.outputsOf(operation(operation)));
  }

  public List<String> controlInputs(String operation) {
    return operation(operation).controlInputs().stream().map(Operation::name).toList();
  }

  public List<String> controlOutputs(String operation) {
    return operation(operation).controlConsumers().stream().map(Operation::name).toList();
  }

  /** The binding gives the operations, whose inputs then tell the indices. */
  public List<String> consumers(String output) throws IndexOutOfBoundsException {
    Output<?> source = output(output);
    var names = new ArrayList<String>();
    for (var consumer : ((GraphOperation) source.op()).consumers(source.index())) {
      for (int n = 0; n < consumer.numInputs(); n++) {
        if (consumer.input(n).equals(source)) {
          names.add(consumer.name() + ":" + n);
        }
      }
    }
    return names;
  }

  public byte[] attr(String operation, String name) {
    return operation(operation).attributes().getAttrValueProto(name).toByteArray();
  }

  public Attr getAttr(String operation, String name, String kind) {
    return Getters.get(operation(operation).attributes(), name, kind);
  }

  public DataType dtype(String output) throws IndexOutOfBoundsException {
    return output(output).dataType();
  }

  public Shape shape(String output) throws IndexOutOfBoundsException {
    return output(output).shape();
  }

  public SessionVerbs session(byte[] config) throws InvalidProtocolBufferException {
    var session = new SessionVerbs(new Session(get(), ConfigProto.parseFrom(config)));
    sessions.add(session);
    return session;
  }

  @Override
  public void close() throws Throwable {
    if (!sessions.stream().allMatch(Remote::isClosed)) {
      throw new Unsupported("closing a Graph waits until its sessions are closed");
    }
    super.close();
  }

  private GraphOperation operation(String name) {
    return get().operationOrThrow(name);
  }

  private Output<?> output(String name) {
    return get().outputOrThrow(name);
  }

  private Output<?>[] outputs(List<String> names) {
    return names.stream().map(this::output).toArray(Output<?>[]::new);
  }

  private List<Object> resolve(List<Input> inputs) {
    return inputs.stream().map(input -> input.resolve(name -> output(name.getAsString()))).toList();
  }

  private static List<String> outputNames(List<? extends Operand<?>> operands) {
    return operands.stream().map(operand -> operand.asOutput().name()).toList();
  }
}
