//! Arrays and tensors whose element type is known only at run time.

use std::any::Any;
use std::slice;

use base64::prelude::*;
use ndarray::{ArrayView, ShapeBuilder};
use serde::Deserialize;
use serde_json::{Value, json};
use tensorflow::eager::{Context, TensorHandle};
use tensorflow::{DataType, OperationDescription, Output, SessionRunArgs, Status};
use tensorflow::{Shape, Tensor, TensorType};
use wrappers::{DTYPES, with_element};

use crate::request::{Bytes, View};

pub fn dtype_named(name: &str) -> Result<DataType, String> {
    let found = DTYPES.iter().find(|entry| entry.0 == name);
    found.map(|entry| entry.1).ok_or_else(|| format!("the crate has no {name}"))
}

pub fn name_of(dtype: DataType) -> Result<&'static str, String> {
    let found = DTYPES.iter().find(|entry| entry.1 == dtype);
    found.map(|entry| entry.0).ok_or_else(|| format!("the crate has no name for {dtype}"))
}

pub fn dims_of(shape: &Shape) -> Option<Vec<i64>> {
    shape.dims().map(|rank| (0..rank).map(|axis| shape[axis].unwrap_or(-1)).collect())
}

#[derive(Deserialize)]
#[serde(try_from = "WireArray")]
pub struct Array(pub Box<dyn AnyArray>);

#[derive(Deserialize)]
struct WireArray {
    dtype: String,
    shape: Vec<u64>,
    #[serde(default)]
    data: Bytes,
    #[serde(default)]
    strings: Vec<Bytes>,
}

impl TryFrom<WireArray> for Array {
    type Error = String;

    fn try_from(WireArray { dtype, shape, data, strings }: WireArray) -> Result<Self, String> {
        if dtype == "string" {
            let values = strings.into_iter().map(Bytes::text).collect::<Result<_, _>>()?;
            return Ok(Self::new(values, shape));
        }
        with_element!(dtype_named(&dtype)?, T => {
            // SAFETY: every element type but String is plain data, laid out as on the wire.
            let read = |bytes: &[u8]| unsafe { bytes.as_ptr().cast::<T>().read_unaligned() };
            Self::new(data.0.chunks_exact(size_of::<T>()).map(read).collect(), shape)
        })
    }
}

impl Default for Array {
    fn default() -> Self {
        Self::vector(Vec::<u8>::new())
    }
}

impl Array {
    fn new<T: TensorType + Send + Sync>(values: Vec<T>, shape: Vec<u64>) -> Self {
        Self(Box::new(Shaped { values, shape }))
    }

    fn vector<T: TensorType + Send + Sync>(values: Vec<T>) -> Self {
        let shape = vec![values.len() as u64];
        Self::new(values, shape)
    }
}

struct Shaped<T> {
    values: Vec<T>,
    shape: Vec<u64>,
}

impl<T: TensorType> Shaped<T> {
    fn typed_tensor(&self) -> Result<Tensor<T>, Status> {
        Tensor::new(&self.shape).with_values(&self.values)
    }
}

pub trait AnyArray: Send + Sync {
    fn encode(&self) -> Value;
    fn dtype(&self) -> DataType;
    fn count(&self) -> usize;
    fn repeated(&self, copies: usize) -> Array;
    fn after_zeros(&self, zeros: usize) -> Array;
    fn starting_at(&self, start: usize) -> Array;
    fn tensor(&self) -> Result<Box<dyn AnyTensor>, Status>;
    fn tensor_from_view(&self, view: &View) -> Box<dyn AnyTensor>;
    fn handle<'a>(&self, context: &'a Context) -> Result<TensorHandle<'a>, Status>;
    fn set_attr(&self, operation: &mut OperationDescription, name: &str) -> Result<(), Status>;
    fn attr(&self) -> Result<Box<dyn Any>, Status>;
}

impl<T: TensorType + Send + Sync> AnyArray for Shaped<T> {
    fn encode(&self) -> Value {
        let (dtype, shape, values) = (name_of(T::data_type()).ok(), &self.shape, &self.values[..]);
        if !T::is_repr_c() {
            let strings = values.iter().map(|text| BASE64_STANDARD.encode(text.to_string()));
            return json!({"dtype": dtype, "shape": shape, "strings": strings.collect::<Value>()});
        }
        // SAFETY: as when decoding.
        let bytes: &[u8] =
            unsafe { slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) };
        json!({"dtype": dtype, "shape": shape, "data": BASE64_STANDARD.encode(bytes)})
    }

    fn dtype(&self) -> DataType {
        T::data_type()
    }

    fn count(&self) -> usize {
        self.values.len()
    }

    fn repeated(&self, copies: usize) -> Array {
        Array::vector(vec![&self.values[..]; copies].concat())
    }

    fn after_zeros(&self, zeros: usize) -> Array {
        let mut values = vec![T::zero(); zeros + self.values.len()];
        values[zeros..].clone_from_slice(&self.values);
        Array::vector(values)
    }

    fn starting_at(&self, start: usize) -> Array {
        Array::vector(self.values[start..].to_vec())
    }

    fn tensor(&self) -> Result<Box<dyn AnyTensor>, Status> {
        Ok(Box::new(self.typed_tensor()?))
    }

    fn tensor_from_view(&self, view: &View) -> Box<dyn AnyTensor> {
        // ndarray takes strides as wrapped unsigned numbers, and starts from the lowest address.
        let axes = || view.shape.iter().zip(&view.strides);
        let reach = |(&size, &stride): (&usize, &isize)| (size as isize - 1) * stride.min(0);
        let lowest = view.offset + axes().map(reach).sum::<isize>();
        let strides = view.strides.iter().map(|&stride| stride as usize).collect();
        let stored = axes().map(|(&size, &stride)| if stride == 0 { 1 } else { size });
        let layout = stored.collect::<Vec<_>>().strides(strides);
        let window = ArrayView::from_shape(layout, &self.values[lowest as usize..]).unwrap();
        Box::new(Tensor::<T>::from(window.broadcast(&view.shape[..]).unwrap()))
    }

    fn handle<'a>(&self, context: &'a Context) -> Result<TensorHandle<'a>, Status> {
        self.typed_tensor()?.into_handle(context)
    }

    fn set_attr(&self, operation: &mut OperationDescription, name: &str) -> Result<(), Status> {
        operation.set_attr_tensor(name, self.typed_tensor()?)
    }

    fn attr(&self) -> Result<Box<dyn Any>, Status> {
        Ok(Box::new(self.typed_tensor()?))
    }
}

pub trait AnyTensor {
    fn dtype(&self) -> DataType;
    fn dims(&self) -> &[u64];
    fn size(&self) -> usize;
    fn byte_size(&self) -> Option<usize>;
    fn array(&self) -> Array;
    fn handle<'a>(&self, context: &'a Context) -> Result<TensorHandle<'a>, Status>;
    fn feed<'a>(&'a self, run: &mut SessionRunArgs<'a>, output: &Output);
}

impl<T: TensorType + Send + Sync> AnyTensor for Tensor<T> {
    fn dtype(&self) -> DataType {
        T::data_type()
    }

    fn dims(&self) -> &[u64] {
        self.dims()
    }

    fn size(&self) -> usize {
        self.len()
    }

    fn byte_size(&self) -> Option<usize> {
        T::is_repr_c().then(|| size_of_val(&self[..]))
    }

    fn array(&self) -> Array {
        Array::new(self.to_vec(), self.dims().to_vec())
    }

    fn handle<'a>(&self, context: &'a Context) -> Result<TensorHandle<'a>, Status> {
        self.clone().into_handle(context) // a handle consumes its tensor
    }

    fn feed<'a>(&'a self, run: &mut SessionRunArgs<'a>, output: &Output) {
        run.add_feed(&output.operation, output.index, self);
    }
}
