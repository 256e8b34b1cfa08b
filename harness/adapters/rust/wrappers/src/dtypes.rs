//! The dtypes: their names, their numbers, and the Rust types of their elements.

use tensorflow::DataType;

macro_rules! dtypes {
    ($($name:literal $number:literal $dtype:ident $($element:ty)?,)*) => {
        pub const DTYPES: &[(&str, DataType, u8)] = &[$(($name, DataType::$dtype, $number)),*];

        /// Evaluates `$body` with `$T` as the Rust type of a dtype's elements.
        #[macro_export]
        macro_rules! with_element {
            ($chosen:expr, $T:ident => $body:expr) => {
                match $chosen {
                    $($(tensorflow::DataType::$dtype => { type $T = $element; Ok($body) })?)*
                    other => Err(format!("no Rust type for the elements of {other}")),
                }
            };
        }
    };
}

dtypes! {
    "bool" 10 Bool bool, "string" 7 String String, "resource" 20 Resource,
    "variant" 21 Variant,
    "int8" 6 Int8 i8, "int16" 5 Int16 i16, "int32" 3 Int32 i32, "int64" 9 Int64 i64,
    "uint8" 4 UInt8 u8, "uint16" 17 UInt16 u16, "uint32" 22 UInt32 u32, "uint64" 23 UInt64 u64,
    "float16" 19 Half half::f16, "bfloat16" 14 BFloat16 tensorflow::BFloat16,
    "float32" 1 Float f32, "complex64" 8 Complex64 num_complex::Complex32,
    "float64" 2 Double f64, "complex128" 18 Complex128 num_complex::Complex64,
    "qint8" 11 QInt8 tensorflow::QInt8, "quint8" 12 QUInt8 tensorflow::QUInt8,
    "qint16" 15 QInt16 tensorflow::QInt16, "quint16" 16 QUInt16 tensorflow::QUInt16,
    "qint32" 13 QInt32 tensorflow::QInt32,
}
