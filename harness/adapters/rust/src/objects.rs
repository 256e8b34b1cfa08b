//! The numbered objects, and what a verb can answer.

use std::ffi::NulError;
use std::str::Utf8Error;
use std::sync::{Arc, RwLock};

use serde::Serialize;
use serde_json::{Value, json};
use tensorflow::eager::{Context, TensorHandle};
use tensorflow::{DataType, Function, Graph, MetaGraphDef, Session, Status};

use crate::values::{AnyTensor, Array};

// The crate keeps the numbers of its codes private.
const CODES: &str = "Ok Cancelled Unknown InvalidArgument DeadlineExceeded NotFound AlreadyExists \
    PermissionDenied ResourceExhausted FailedPrecondition Aborted OutOfRange Unimplemented \
    Internal Unavailable DataLoss Unauthenticated";
const OUT_OF_REACH: &str = "Rust rejects using a dropped value, or sharing one that is !Sync";

pub enum Failure {
    Error(String, Option<usize>),
    Unsupported(String),
}

pub type Result<T> = std::result::Result<T, Failure>;

impl From<Status> for Failure {
    fn from(status: Status) -> Self {
        let name = status.code().to_string();
        Self::Error(status.to_string(), CODES.split(' ').position(|code| code == name))
    }
}

/// Decoding gives the reason why the crate cannot hold a value.
impl From<String> for Failure {
    fn from(why: String) -> Self {
        Self::Unsupported(why)
    }
}

impl From<NulError> for Failure {
    fn from(error: NulError) -> Self {
        Status::from(error).into()
    }
}

impl From<Utf8Error> for Failure {
    fn from(error: Utf8Error) -> Self {
        Status::from(error).into()
    }
}

pub fn unsupported<T>(why: impl Into<String>) -> Result<T> {
    Err(Failure::Unsupported(why.into()))
}

/// The crate reports some errors as a bare `None`.
pub fn required<T>(value: Option<T>, what: &str) -> Result<T> {
    value.ok_or_else(|| Failure::Error(format!("there is no such {what}"), None))
}

pub enum Answer {
    Json(Value),
    Array(Array),
    Object(Object),
    Objects(Vec<Object>),
}

pub fn reply_with(value: impl Serialize) -> Result<Answer> {
    Ok(Answer::Json(json!(value)))
}

pub fn made(object: Object) -> Result<Answer> {
    Ok(Answer::Object(object))
}

pub enum Object {
    Tensor(Box<dyn AnyTensor>),
    Held(Array),
    Context { context: Arc<Context>, asynchronous: bool },
    // The handle borrows the context, so it comes first and is dropped first.
    Handle(TensorHandle<'static>, Arc<Context>),
    Graph(Arc<RwLock<Graph>>),
    Session { session: Session, graph: Arc<RwLock<Graph>>, meta_graph: Option<MetaGraphDef> },
    Function(Function),
}

// SAFETY: `Objects` gives threads only the objects that the crate lets them share.
unsafe impl Send for Object {}
unsafe impl Sync for Object {}

impl Object {
    /// `handle` must come from `context`.
    pub fn handle(handle: TensorHandle<'_>, context: &Arc<Context>) -> Self {
        // SAFETY: the object keeps the borrowed context alive.
        let handle = unsafe { std::mem::transmute::<TensorHandle, TensorHandle<'static>>(handle) };
        Self::Handle(handle, context.clone())
    }

    fn is_sync(&self) -> bool {
        match self {
            Self::Tensor(tensor) => tensor.dtype() != DataType::String,
            Self::Handle(..) | Self::Function(_) => false,
            _ => true,
        }
    }
}

#[derive(Clone)]
pub struct Objects {
    list: Vec<Option<Arc<Object>>>,
    /// Whether another thread has them for one request.
    pub are_visiting: bool,
}

impl Objects {
    pub fn new() -> Self {
        Self { list: vec![None, None], are_visiting: false }
    }

    pub fn get(&self, number: usize) -> Result<&Object> {
        match &self.list[number] {
            Some(object) if !self.are_visiting || object.is_sync() => Ok(object),
            _ => unsupported(OUT_OF_REACH),
        }
    }

    pub fn tensor(&self, number: usize) -> Result<&dyn AnyTensor> {
        let Object::Tensor(tensor) = self.get(number)? else { panic!("not a tensor") };
        Ok(&**tensor)
    }

    pub fn handle(&self, number: usize) -> Result<&TensorHandle<'static>> {
        let Object::Handle(handle, _) = self.get(number)? else { panic!("not a handle") };
        Ok(handle)
    }

    pub fn function(&self, number: usize) -> Result<&Function> {
        let Object::Function(function) = self.get(number)? else { panic!("not a function") };
        Ok(function)
    }

    pub fn keep(&mut self, object: Object) -> usize {
        self.list.push(Some(Arc::new(object)));
        self.list.len() - 1
    }

    pub fn forget(&mut self, number: usize) {
        self.list[number] = None;
    }

    pub fn close(&mut self, number: usize) -> Result<()> {
        match self.get(number)? {
            Object::Context { context, .. } if Arc::strong_count(context) > 1 => {
                unsupported("Rust rejects dropping a context that a handle borrows")
            }
            _ => {
                self.forget(number);
                Ok(())
            }
        }
    }

    /// Drops the newest first, as a scope does.
    pub fn truncate(&mut self, count: usize) {
        self.list.drain(count..).rev().for_each(drop);
    }

    pub fn fork(&self, count: usize, threads: usize) -> Self {
        let usable = |object: &Arc<Object>| threads == 1 || object.is_sync();
        let list = self.list[..count].iter().map(|object| object.clone().filter(usable)).collect();
        Self { list, are_visiting: false }
    }

    pub fn encode(&mut self, answer: Answer) -> Result<Value> {
        let is_stuck = |made: &Object| self.are_visiting && !made.is_sync();
        Ok(match answer {
            Answer::Json(value) => value,
            Answer::Array(array) => array.0.encode(),
            Answer::Object(made) if !is_stuck(&made) => self.keep(made).into(),
            Answer::Objects(made) if !made.iter().any(is_stuck) => {
                made.into_iter().map(|made| self.keep(made)).collect()
            }
            _ => return unsupported(OUT_OF_REACH),
        })
    }
}
