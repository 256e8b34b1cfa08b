//! An operation's attributes, through the crate's getters.

use base64::prelude::*;
use serde_json::{Value, json};
use tensorflow::{DataType, Operation};
use wrappers::{DTYPES, with_element};

use crate::objects::{Answer, Result, reply_with};
use crate::values::{AnyTensor, dims_of, name_of};
use crate::verbs::lacking;

pub fn get_attr(of: &Operation, name: &str, kind: &str) -> Result<Answer> {
    let text = |text: String| BASE64_STANDARD.encode(text);
    let dtype = || of.get_attr_value_proto(name).ok().and_then(|proto| tensor_dtype(&proto));
    let dtype = || dtype().unwrap_or(DataType::Float);
    let value = match kind {
        "bool" => json!(of.get_attr_bool(name)?),
        "int" => json!(of.get_attr_int(name)?),
        "float" => float(of.get_attr_float(name)?),
        "string" => json!(text(of.get_attr_string(name)?)),
        "type" => json!(name_of(of.get_attr_type(name)?)?),
        "shape" => json!(dims_of(&of.get_attr_shape(name)?)),
        "tensor" => with_element!(dtype(), T => of.get_attr_tensor::<T>(name)?.array().0.encode())?,
        "list(bool)" => json!(of.get_attr_bool_list(name)?),
        "list(int)" => json!(of.get_attr_int_list(name)?),
        "list(float)" => of.get_attr_float_list(name)?.into_iter().map(float).collect(),
        "list(string)" => of.get_attr_string_list(name)?.into_iter().map(text).collect(),
        "list(type)" => {
            let names = of.get_attr_type_list(name)?.into_iter().map(name_of);
            names.collect::<std::result::Result<_, _>>()?
        }
        "list(shape)" => of.get_attr_shape_list(name)?.iter().map(dims_of).collect(),
        "list(tensor)" => with_element!(dtype(), T => {
            of.get_attr_tensor_list::<T>(name)?.iter().map(|it| it.array().0.encode()).collect()
        })?,
        _ => return lacking(&format!("getter for {kind}")),
    };
    reply_with(json!({"kind": kind, "value": value}))
}

/// The dtype of an AttrValue's first tensor. A user knows it, and has to name it to the getter.
fn tensor_dtype(mut proto: &[u8]) -> Option<DataType> {
    const LIST: u8 = 0x0a;
    const TENSOR: u8 = 0x42;
    const DTYPE: u8 = 0x08;
    while let [LIST | TENSOR, rest @ ..] = proto {
        let length_ends = rest.iter().position(|&byte| byte < 0x80)?;
        proto = &rest[length_ends + 1..];
    }
    let [DTYPE, number, ..] = proto else { return None };
    DTYPES.iter().find(|entry| entry.2 == *number).map(|entry| entry.1)
}

fn float(value: f32) -> Value {
    if value.is_finite() {
        f64::from(value).into()
    } else {
        value.to_string().to_lowercase().into()
    }
}
