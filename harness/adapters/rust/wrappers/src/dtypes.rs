//! The dtypes: their names, and the Rust types of their elements.

use tensorflow::DataType;

macro_rules! dtypes {
    ($($name:literal $dtype:ident $($element:ty)?,)*) => {
        pub const DTYPES: &[(&str, DataType)] = &[$(($name, DataType::$dtype)),*];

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
    "bool" Bool bool, "string" String String, "resource" Resource, "variant" Variant,
    "int8" Int8 i8, "int16" Int16 i16, "int32" Int32 i32, "int64" Int64 i64,
    "uint8" UInt8 u8, "uint16" UInt16 u16, "uint32" UInt32 u32, "uint64" UInt64 u64,
    "float16" Half half::f16, "bfloat16" BFloat16 tensorflow::BFloat16,
    "float32" Float f32, "complex64" Complex64 num_complex::Complex32,
    "float64" Double f64, "complex128" Complex128 num_complex::Complex64,
    "qint8" QInt8 tensorflow::QInt8, "quint8" QUInt8 tensorflow::QUInt8,
    "qint16" QInt16 tensorflow::QInt16, "quint16" QUInt16 tensorflow::QUInt16,
    "qint32" QInt32 tensorflow::QInt32,
}
