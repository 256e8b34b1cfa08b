//! The verbs of the binding, tensors, contexts and handles.

use std::collections::BTreeMap;
use std::sync::Arc;

use tensorflow::eager::{Context, ContextOptions, TensorHandle};
use tensorflow::{Device, Library, Tensor};
use wrappers::with_element;

use crate::objects::{Answer, Object, Objects, Result, made, reply_with, required, unsupported};
use crate::request::Args;
use crate::values::{AnyTensor, dtype_named, name_of};
use crate::{calls, graph, sessions};

pub fn carry_out(verb: &str, on: usize, args: &Args, objects: &Objects) -> Result<Answer> {
    if on < 2 {
        return binding(verb, args, objects);
    }
    match (objects.get(on)?, verb) {
        (Object::Tensor(it), _) => tensor(&**it, verb, args),
        (Object::Held(array), "held.tensor") => made(Object::Tensor(array.0.tensor()?)),
        // The crate cannot wait, but nothing is pending in a synchronous context.
        (Object::Context { asynchronous: false, .. }, "context.wait") => reply_with(()),
        (Object::Context { context: it, .. }, _) => context(it, verb, args, objects),
        (Object::Handle(it, context), _) => handle(it, context, verb, args),
        (Object::Graph(it), _) => graph::carry_out(it, verb, args, objects),
        (Object::Session { session, .. }, "session.devices") => devices(session.device_list()?),
        (Object::Session { session, graph, .. }, _) if verb.starts_with("session.run") => {
            sessions::run(session, &graph.read().unwrap(), verb, args, objects)
        }
        (Object::Function(function), "function.name") => reply_with(function.get_name()?),
        _ => lacking(verb),
    }
}

pub fn lacking(verb: &str) -> Result<Answer> {
    unsupported(format!("the crate has no {verb}"))
}

fn binding(verb: &str, args: &Args, objects: &Objects) -> Result<Answer> {
    let array = &args.array.0;
    match verb {
        "binding.tensor" => made(Object::Tensor(array.tensor()?)),
        "binding.allocate" => with_element!(dtype_named(&args.dtype)?, T => {
            let dims = Vec::from_iter(args.shape.iter().flatten().map(|&size| size as u64));
            made(Object::Tensor(Box::new(Tensor::<T>::new(&dims))))
        })?,
        "binding.tensor_from_view" if args.view.byte_swapped => lacking("byte-swapped arrays"),
        "binding.tensor_from_view" => made(Object::Tensor(array.tensor_from_view(&args.view))),
        "binding.tensor_after_zeros" => {
            made(Object::Tensor(array.after_zeros(args.zeros).0.tensor()?))
        }
        "binding.hold" => made(Object::Held(array.repeated(args.copies))),
        "binding.read" => reply_with(objects.tensor(args.tensor)?.array().0.count()),
        "binding.read_from" => {
            Ok(Answer::Array(objects.tensor(args.tensor)?.array().0.starting_at(args.start)))
        }
        "binding.context" if args.policy.is_some() => lacking("placement policies"),
        "binding.context" => {
            let mut options = ContextOptions::new();
            options.set_config(&args.config.0)?;
            options.set_async(args.asynchronous);
            let context = Arc::new(Context::new(options)?);
            made(Object::Context { context, asynchronous: args.asynchronous })
        }
        "binding.graph" => made(Object::Graph(Arc::default())),
        "binding.load_saved_model" => sessions::load(args),
        "binding.signature_outputs" | "binding.signatures" | "binding.model_graph" => {
            sessions::model(objects.get(args.session)?, verb, args)
        }
        "binding.load_ops" => reply_with(Library::load(&args.path).map(drop)?),
        _ => lacking(verb),
    }
}

fn tensor(tensor: &dyn AnyTensor, verb: &str, args: &Args) -> Result<Answer> {
    match verb {
        "tensor.dtype" => reply_with(name_of(tensor.dtype())?),
        "tensor.shape" => reply_with(tensor.dims()),
        "tensor.rank" => reply_with(tensor.dims().len()),
        "tensor.dim" => reply_with(required(tensor.dims().get(args.axis as usize), "axis")?),
        "tensor.numpy" => Ok(Answer::Array(tensor.array())),
        "tensor.size" => reply_with(tensor.size()),
        "tensor.byte_size" => tensor.byte_size().map_or(lacking("size of strings"), reply_with),
        _ => lacking(verb),
    }
}

fn context(context: &Arc<Context>, verb: &str, args: &Args, objects: &Objects) -> Result<Answer> {
    let own = |handle| Object::handle(handle, context);
    match verb {
        "context.devices" => devices(context.device_list()?),
        "context.handle" => made(own(args.array.0.handle(context)?)),
        "context.wrap" => made(own(objects.tensor(args.tensor)?.handle(context)?)),
        "context.execute" | "context.call" => {
            let results = calls::eagerly(context, args, objects)?;
            Ok(Answer::Objects(results.into_iter().map(own).collect()))
        }
        _ => lacking(verb),
    }
}

fn handle(
    handle: &TensorHandle,
    context: &Arc<Context>,
    verb: &str,
    args: &Args,
) -> Result<Answer> {
    let resolve = || -> Result<Box<dyn AnyTensor>> {
        // SAFETY: the adapter never writes to a tensor that it has kept.
        Ok(with_element!(handle.data_type(), T => {
            Box::new(unsafe { handle.resolve::<T>()?.into_tensor() }) as Box<dyn AnyTensor>
        })?)
    };
    match verb {
        "handle.dtype" => reply_with(name_of(handle.data_type())?),
        "handle.shape" => {
            let dims = (0..handle.num_dims()?).map(|axis| Ok(handle.dim(axis as i32)?));
            reply_with(dims.collect::<Result<Vec<_>>>()?)
        }
        "handle.rank" => reply_with(handle.num_dims()?),
        "handle.dim" => reply_with(handle.dim(args.axis)?),
        "handle.numpy" => Ok(Answer::Array(resolve()?.array())),
        "handle.resolve" => made(Object::Tensor(resolve()?)),
        "handle.device" => reply_with(handle.device_name()?),
        "handle.backing_device" => reply_with(handle.backing_device_name()?),
        "handle.copy_to" => {
            made(Object::handle(handle.copy_to_device(context, &args.device)?, context))
        }
        _ => lacking(verb),
    }
}

fn devices(devices: Vec<Device>) -> Result<Answer> {
    let types = devices.into_iter().map(|device| (device.name, device.device_type));
    reply_with(types.collect::<BTreeMap<_, _>>())
}
