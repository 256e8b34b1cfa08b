//! Requests, decoded in full so that a timing includes no decoding.

use std::collections::BTreeMap;

use base64::prelude::*;
use serde::Deserialize;
use serde_json::Value;
use tensorflow::{DataType, Shape};

use crate::values::{Array, dtype_named};

#[derive(Deserialize)]
pub struct Request {
    pub id: u64,
    pub verb: String,
    pub on: usize,
    pub args: Args,
}

/// The arguments of all verbs. Each verb reads its own.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Args {
    pub setup: Setup,
    pub script: Vec<Request>,
    pub number: usize,
    pub objects: usize,
    pub rounds: usize,
    pub threads: usize,

    #[serde(alias = "flat", alias = "tail", alias = "vector")]
    pub array: Array,
    pub view: View,
    pub dtype: String,
    pub shape: Option<Vec<i64>>,
    pub axis: i32,
    pub copies: usize,
    pub zeros: usize,
    pub start: usize,
    pub tensor: usize,
    pub function: usize,

    pub config: Bytes,
    pub asynchronous: bool,
    pub policy: Option<String>,
    #[serde(alias = "folder")]
    pub path: String,
    pub tags: Vec<String>,
    pub session: usize,
    pub signature: String,

    pub op: String,
    pub name: String,
    pub device: String,
    pub inputs: Vec<Input>,
    pub outputs: Value, // a count or names
    pub output_names: Option<Vec<String>>,
    pub attrs: BTreeMap<String, Attr>,
    pub control_inputs: Vec<String>,
    pub colocate_with: Vec<String>,
    pub operation: String,
    pub output: String,
    pub kind: String,

    pub graph_def: Bytes,
    pub prefix: String,
    pub input_map: Option<BTreeMap<String, String>>,
    pub control_map: Option<BTreeMap<String, String>>,
    pub return_outputs: Vec<String>,
    pub return_operations: Vec<String>,

    pub test: String,
    pub step: String,
    pub x: String,
    pub limit: String,
    pub by: String,

    pub ys: Vec<String>,
    pub xs: Vec<String>,
    pub seeds: Option<Vec<String>>,

    pub fetches: Vec<String>,
    pub feeds: Option<BTreeMap<String, usize>>,
    pub targets: Vec<String>,
    pub options: Option<Bytes>,
    pub times: usize,
}

#[derive(Default, Deserialize)]
pub struct Setup {
    pub plugin: Option<String>,
}

#[derive(Default, Deserialize)]
pub struct View {
    pub shape: Vec<usize>,
    pub strides: Vec<isize>,
    pub offset: isize,
    pub byte_swapped: bool,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Input {
    Handle(usize),
    Output(String),
    List(Vec<Input>),
}

impl Input {
    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { std::slice::from_ref(self) }
    }
}

#[derive(Default, Deserialize)]
#[serde(try_from = "String")]
pub struct Bytes(pub Vec<u8>);

impl TryFrom<String> for Bytes {
    type Error = base64::DecodeError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        BASE64_STANDARD.decode(text).map(Self)
    }
}

impl Bytes {
    pub fn text(self) -> Result<String, String> {
        String::from_utf8(self.0).map_err(|_| "the crate's strings are UTF-8".into())
    }
}

#[derive(Deserialize)]
#[serde(try_from = "Value")]
pub enum Attr {
    Bool(bool),
    Int(i64),
    Float(f32),
    Text(String),
    Type(DataType),
    Shape(Shape),
    Tensor(Array),
    Func(usize),
    Bools(Vec<bool>),
    Ints(Vec<i64>),
    Floats(Vec<f32>),
    Texts(Vec<String>),
    Types(Vec<DataType>),
    Shapes(Vec<Shape>),
    Tensors(Vec<Array>),
    Funcs(Vec<usize>),
}

impl TryFrom<Value> for Attr {
    type Error = String;

    fn try_from(attr: Value) -> Result<Self, String> {
        let text = |value: &Value| plain::<Bytes>(value)?.text();
        let dtype = |value: &Value| dtype_named(&plain::<String>(value)?);
        let float = |value: &Value| value.as_str().map_or(plain(value), |s| Ok(s.parse().unwrap()));
        let shape = |value: &Value| {
            let known = |dims: Vec<i64>| dims.iter().map(|&n| (n != -1).then_some(n)).collect();
            Ok(Shape::new(plain::<Option<_>>(value)?.map(known)))
        };
        let value = &attr["value"];
        let items = value.as_array().into_iter().flatten();
        Ok(match attr["kind"].as_str().unwrap_or_default() {
            "bool" => Self::Bool(plain(value)?),
            "int" => Self::Int(plain(value)?),
            "float" => Self::Float(float(value)?),
            "string" => Self::Text(text(value)?),
            "type" => Self::Type(dtype(value)?),
            "shape" => Self::Shape(shape(value)?),
            "tensor" => Self::Tensor(plain(value)?),
            "func" => Self::Func(plain(value)?),
            "list(bool)" => Self::Bools(plain(value)?),
            "list(int)" => Self::Ints(plain(value)?),
            "list(float)" => Self::Floats(items.map(float).collect::<Result<_, _>>()?),
            "list(string)" => Self::Texts(items.map(text).collect::<Result<_, _>>()?),
            "list(type)" => Self::Types(items.map(dtype).collect::<Result<_, _>>()?),
            "list(shape)" => Self::Shapes(items.map(shape).collect::<Result<_, String>>()?),
            "list(tensor)" => Self::Tensors(plain(value)?),
            "list(func)" => Self::Funcs(plain(value)?),
            kind => return Err(format!("no attributes of kind {kind}")),
        })
    }
}

fn plain<'a, T: Deserialize<'a>>(value: &'a Value) -> Result<T, String> {
    T::deserialize(value).map_err(|error| error.to_string())
}
