package tfparity;

import org.tensorflow.ConcreteFunction;

/** A function. */
final class FunctionVerbs extends Remote<ConcreteFunction> {
  FunctionVerbs(ConcreteFunction function) {
    super(function);
  }

  public String name() {
    return get().getDefinedName();
  }
}
