package tfparity;

/** Holds the adapter's only reference to one of the binding's objects. */
abstract class Remote<T> {
  private T value;
  private boolean isTemporary;
  private boolean isClosed;

  Remote(T value) {
    this.value = value;
  }

  final T get() {
    T held = value;
    if (held == null) {
      throw new Unsupported("Java cannot use an object whose reference was dropped");
    }
    if (isTemporary) {
      forget();
    }
    return held;
  }

  final void forget() {
    value = null;
  }

  final void giveUp() {
    isTemporary = true;
  }

  public void close() throws Throwable {
    if (value instanceof AutoCloseable closeable) {
      isClosed = true;
      closeable.close();
    } else {
      forget();
    }
  }

  final boolean isClosed() {
    return isClosed;
  }
}
