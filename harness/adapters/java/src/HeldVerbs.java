package tfparity;

/** An array that stays in the adapter. */
final class HeldVerbs extends Remote<HostArray> {
  HeldVerbs(HostArray array) {
    super(array);
  }

  public TensorVerbs tensor() {
    return new TensorVerbs(get().toTensor());
  }
}
