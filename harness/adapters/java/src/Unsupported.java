package tfparity;

/** What the binding lacks, or a Java program cannot say. */
final class Unsupported extends UnsupportedOperationException {
  private static final long serialVersionUID = 1;

  Unsupported(String why) {
    super(why);
  }
}
