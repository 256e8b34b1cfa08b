//! Running an op through its generated wrapper. That is the crate's only way to run one eagerly.

use std::any::Any;
use std::mem;

use tensorflow::eager::{Context, TensorHandle};
use tensorflow::{Graph, Output, Scope};
use wrappers::{Attrs, Built};

use crate::objects::{Objects, Result, unsupported};
use crate::request::{Args, Attr, Input};

const NO_WRAPPER: &str = "the crate has no wrapper for this op";

pub fn in_graph(
    graph: &mut Graph,
    inputs: &[Vec<Output>],
    args: &Args,
    objects: &Objects,
) -> Result<Built> {
    let Some(wrapper) = wrappers::in_graph(&args.op) else { return unsupported(NO_WRAPPER) };
    let mut attrs = attrs(args, objects)?;
    // Wrappers need a Scope, which threads cannot share, so the graph is only lent to one.
    let mut scope = Scope::new_root_scope().with_op_name(&args.name).with_device(&args.device);
    mem::swap(graph, &mut scope.graph_mut());
    let built = wrapper(&mut scope, &slices(inputs), &mut attrs);
    mem::swap(graph, &mut scope.graph_mut());
    outcome(built, &attrs)
}

pub fn eagerly<'a>(
    context: &'a Context,
    args: &Args,
    objects: &'a Objects,
) -> Result<Vec<TensorHandle<'a>>> {
    let Some(wrapper) = wrappers::eager(&args.op) else { return unsupported(NO_WRAPPER) };
    let handle = |input: &Input| {
        let Input::Handle(number) = input else { panic!("not an object") };
        objects.handle(*number)
    };
    let inputs = args.inputs.iter().map(|input| input.items().iter().map(handle).collect());
    let inputs = inputs.collect::<Result<Vec<Vec<_>>>>()?;
    let mut attrs = attrs(args, objects)?;
    if !args.device.is_empty() {
        attrs.0.insert("target_device_name", Box::new(args.device.clone()));
    }
    outcome(wrapper(context, &slices(&inputs), &mut attrs), &attrs)
}

fn attrs<'a>(args: &'a Args, objects: &Objects) -> Result<Attrs<'a>> {
    let attrs = args.attrs.iter().map(|(name, attr)| Ok((name.as_str(), value(attr, objects)?)));
    attrs.collect::<Result<_>>().map(Attrs)
}

fn value(attr: &Attr, objects: &Objects) -> Result<Box<dyn Any>> {
    // Wrappers take a function by its name.
    let name = |number: &usize| Ok(objects.function(*number)?.get_name()?);
    Ok(match attr {
        Attr::Bool(value) => Box::new(*value),
        Attr::Int(value) => Box::new(*value),
        Attr::Float(value) => Box::new(*value),
        Attr::Text(value) => Box::new(value.clone()),
        Attr::Type(value) => Box::new(*value),
        Attr::Shape(value) => Box::new(value.clone()),
        Attr::Tensor(array) => array.0.attr()?,
        Attr::Func(number) => Box::new(name(number)?),
        Attr::Bools(values) => Box::new(values.clone()),
        Attr::Ints(values) => Box::new(values.clone()),
        Attr::Floats(values) => Box::new(values.clone()),
        Attr::Texts(values) => Box::new(values.clone()),
        Attr::Types(values) => Box::new(values.clone()),
        Attr::Shapes(values) => Box::new(values.clone()),
        Attr::Tensors(_) => return unsupported("no wrapper takes a list of tensors"),
        Attr::Funcs(numbers) => Box::new(numbers.iter().map(name).collect::<Result<Vec<_>>>()?),
    })
}

fn slices<T>(inputs: &[Vec<T>]) -> Vec<&[T]> {
    inputs.iter().map(Vec::as_slice).collect()
}

fn outcome<T>(called: Option<tensorflow::Result<T>>, left_over: &Attrs) -> Result<T> {
    match (called, left_over.0.keys().next()) {
        (Some(result), _) => Ok(result?),
        (None, Some(name)) => unsupported(format!("the wrapper takes no such {name}")),
        (None, None) => unsupported("the wrapper does not take these inputs"),
    }
}
