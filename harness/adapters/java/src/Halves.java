package tfparity;

import org.tensorflow.proto.DataType;

/** Floats of 16 bits, which Java holds in a float. The binding's own conversions are under test. */
final class Halves {
  private static final float TO_FLOAT_EXPONENT = 0x1p112f; // 2 to the difference of the biases

  private Halves() {}

  static float widen(DataType dtype, short bits) {
    if (dtype == DataType.DT_BFLOAT16) {
      return Float.intBitsToFloat(bits << 16);
    }
    int moved = (bits & 0x8000) << 16 | (bits & 0x7fff) << 13;
    boolean isFinite = (bits & 0x7c00) != 0x7c00;
    return isFinite
        ? Float.intBitsToFloat(moved) * TO_FLOAT_EXPONENT
        : Float.intBitsToFloat(moved | 0x7f800000);
  }

  /** It never rounds, since that could hide a wrong value. */
  static short narrow(DataType dtype, float value) {
    int bits = Float.floatToRawIntBits(value);
    int scaled = Float.floatToRawIntBits(value / TO_FLOAT_EXPONENT);
    int half = bits >> 16 & 0x8000 | (Float.isFinite(value) ? scaled : bits) >> 13 & 0x7fff;
    short narrowed = (short) (dtype == DataType.DT_BFLOAT16 ? bits >> 16 : half);
    if (Float.compare(widen(dtype, narrowed), value) != 0) {
      throw new ArithmeticException(value + " was read from a tensor of " + Dtypes.nameOf(dtype));
    }
    return narrowed;
  }
}
