//! The verbs of graphs.

use std::sync::{Arc, RwLock};

use base64::prelude::*;
use serde::Deserialize;
use serde_json::json;
use tensorflow::{DataType, OperationDescription, Tensor};
use tensorflow::{FunctionOptions, Graph, ImportGraphDefOptions, Operation, Output, OutputName};
use tensorflow::{Session, SessionOptions, WhileBuilder};
use wrappers::with_element;

use crate::objects::{Answer, Object, Objects, Result, made, reply_with, required, unsupported};
use crate::request::{Args, Attr, Input};
use crate::values::{Array, dims_of, name_of};
use crate::verbs::lacking;
use crate::{calls, getters};

pub fn carry_out(
    shared: &Arc<RwLock<Graph>>,
    verb: &str,
    args: &Args,
    objects: &Objects,
) -> Result<Answer> {
    let writable = || shared.write().unwrap();
    match verb {
        "graph.add" if !args.colocate_with.is_empty() => lacking("colocation"),
        "graph.add" => reply_with(add(&mut writable(), args, objects)?.name()?),
        "graph.call" => {
            let mut graph = writable();
            let inputs = inputs(&graph, args)?;
            let (operation, outputs) = calls::in_graph(&mut graph, &inputs, args, objects)?;
            reply_with(json!({"operation": operation.name()?, "outputs": output_names(outputs)?}))
        }
        "graph.import_graph_def" => import(&mut writable(), args),
        "graph.while_loop" => while_loop(&mut writable(), args),
        "graph.gradients" => gradients(&mut writable(), args),
        "graph.add_function" => {
            reply_with(writable().copy_function(objects.function(args.function)?, None)?)
        }
        "graph.session" => {
            let session = Session::new(&session_options(args)?, &shared.read().unwrap())?;
            made(Object::Session { session, graph: shared.clone(), meta_graph: None })
        }
        _ => read(&shared.read().unwrap(), verb, args),
    }
}

fn read(graph: &Graph, verb: &str, args: &Args) -> Result<Answer> {
    let operation = || graph.operation_by_name_required(&args.operation);
    let port = || output(graph, &args.output).map(|it| (it.operation, it.index as usize));
    match verb {
        "graph.operations" => reply_with(names(graph.operation_iter())?),
        "graph.op_type" => reply_with(operation()?.op_type()?),
        "graph.device" => reply_with(operation()?.device()?),
        "graph.control_inputs" => reply_with(names(operation()?.control_inputs())?),
        "graph.control_outputs" => reply_with(names(operation()?.control_outputs())?),
        "graph.inputs" => {
            let operation = operation()?;
            reply_with(ports((0..operation.num_inputs()).map(|index| operation.input(index)))?)
        }
        "graph.outputs" => {
            let operation = operation()?;
            reply_with(output_names((0..operation.num_outputs()).map(|n| operation.output(n)))?)
        }
        "graph.attr" => {
            reply_with(BASE64_STANDARD.encode(operation()?.get_attr_value_proto(&args.name)?))
        }
        "graph.get_attr" => getters::get_attr(&operation()?, &args.name, &args.kind),
        "graph.dtype" => reply_with(name_of(port().map(|(of, index)| of.output_type(index))?)?),
        "graph.consumers" => reply_with(ports(port().map(|(of, n)| of.output_consumers(n))?)?),
        "graph.shape" => reply_with(dims_of(&graph.tensor_shape(output(graph, &args.output)?)?)),
        "graph.graph_def" => reply_with(BASE64_STANDARD.encode(graph.graph_def()?)),
        "graph.to_function" => {
            let (inputs, options) = (sources(graph, &args.inputs)?, FunctionOptions::new());
            let results = outputs(graph, &Vec::deserialize(&args.outputs).unwrap())?;
            let (name, names) = (&args.name, args.output_names.as_deref());
            let function =
                graph.to_function(name, false, None, &inputs, &results, names, &options, None);
            made(Object::Function(function?))
        }
        _ => lacking(verb),
    }
}

fn add(graph: &mut Graph, args: &Args, objects: &Objects) -> Result<Operation> {
    let inputs = inputs(graph, args)?;
    let controls = args.control_inputs.iter().map(|name| graph.operation_by_name_required(name));
    let controls = controls.collect::<tensorflow::Result<Vec<_>>>()?;
    let mut operation = graph.new_operation(&args.op, &args.name)?;
    operation.set_device(&args.device)?;
    controls.iter().for_each(|control| operation.add_control_input(control));
    for (input, sources) in args.inputs.iter().zip(inputs) {
        match input {
            Input::List(_) => operation.add_input_list(&sources),
            _ => operation.add_input(sources[0].clone()),
        }
    }
    for (name, attr) in &args.attrs {
        match attr {
            Attr::Bool(value) => operation.set_attr_bool(name, *value)?,
            Attr::Int(value) => operation.set_attr_int(name, *value)?,
            Attr::Float(value) => operation.set_attr_float(name, *value)?,
            Attr::Text(value) => operation.set_attr_string(name, value)?,
            Attr::Type(value) => operation.set_attr_type(name, *value)?,
            Attr::Shape(value) => operation.set_attr_shape(name, value)?,
            Attr::Tensor(array) => array.0.set_attr(&mut operation, name)?,
            Attr::Func(number) => {
                operation.set_attr_func_name(name, &objects.function(*number)?.get_name()?)?
            }
            Attr::Tensors(arrays) => set_tensors(&mut operation, name, arrays)?,
            Attr::Funcs(_) => return unsupported("no attributes of kind list(func)"),
            Attr::Bools(values) => operation.set_attr_bool_list(name, values)?,
            Attr::Ints(values) => operation.set_attr_int_list(name, values)?,
            Attr::Floats(values) => operation.set_attr_float_list(name, values)?,
            Attr::Texts(values) => operation.set_attr_string_list(name, values)?,
            Attr::Types(values) => operation.set_attr_type_list(name, values)?,
            Attr::Shapes(values) => operation.set_attr_shape_list(name, values)?,
        }
    }
    Ok(operation.finish()?)
}

fn set_tensors(operation: &mut OperationDescription, name: &str, arrays: &[Array]) -> Result<()> {
    let tensors =
        arrays.iter().map(|array| array.0.attr()).collect::<tensorflow::Result<Vec<_>>>()?;
    with_element!(arrays.first().map_or(DataType::Float, |array| array.0.dtype()), T => {
        let typed = tensors.into_iter().map(|tensor| Some(*tensor.downcast::<Tensor<T>>().ok()?));
        match typed.collect::<Option<Vec<_>>>() {
            Some(tensors) => Ok(operation.set_attr_tensor_list(name, tensors)?),
            None => unsupported("the tensors of a list must have one type"),
        }
    })?
}

fn import(graph: &mut Graph, args: &Args) -> Result<Answer> {
    let mut options = ImportGraphDefOptions::new();
    options.set_prefix(&args.prefix)?;
    for (from, to) in args.input_map.iter().flatten() {
        let from: OutputName = from.parse()?;
        options.add_input_mapping(&from.name, from.index as usize, &output(graph, to)?)?;
    }
    for (from, to) in args.control_map.iter().flatten() {
        options.remap_control_dependency(from, &graph.operation_by_name_required(to)?)?;
    }
    for name in &args.control_inputs {
        options.add_control_dependency(&graph.operation_by_name_required(name)?);
    }
    for name in &args.return_outputs {
        let wanted: OutputName = name.parse()?;
        options.add_return_output(&wanted.name, wanted.index as usize)?;
    }
    for name in &args.return_operations {
        options.add_return_operation(name)?;
    }
    let results = graph.import_graph_def_with_results(&args.graph_def.0, &options)?;
    // As a user would, read only the results that there was a reason to expect.
    let mut imported = json!({"outputs": [], "operations": [], "unused_mappings": []});
    if !args.return_outputs.is_empty() {
        imported["outputs"] = output_names(results.return_outputs())?.into();
    }
    if !args.return_operations.is_empty() {
        imported["operations"] = names(results.return_operations())?.into();
    }
    if args.input_map.as_ref().is_some_and(|map| !map.is_empty()) {
        let unused = results.missing_unused_input_mappings()?.into_iter();
        imported["unused_mappings"] = unused.map(|(name, n)| format!("{name}:{n}")).collect();
    }
    reply_with(imported)
}

fn while_loop(graph: &mut Graph, args: &Args) -> Result<Answer> {
    let apply = |graph: &mut Graph, op: &str, x: &Output, y: &Output| {
        let mut operation = graph.new_operation(op, op)?;
        operation.add_input(x.clone());
        operation.add_input(y.clone());
        operation.finish().map(Output::from)
    };
    let test = |graph: &mut Graph, now: &[Output]| apply(graph, &args.test, &now[0], &now[1]);
    let step = |graph: &mut Graph, now: &[Output]| {
        Ok(vec![apply(graph, &args.step, &now[0], &now[2])?, now[1].clone(), now[2].clone()])
    };
    let start = [output(graph, &args.x)?, output(graph, &args.limit)?, output(graph, &args.by)?];
    let builder = WhileBuilder::new(graph, test, step, &start)?.name(&args.name)?;
    reply_with(output_names(builder.finish()?)?)
}

fn gradients(graph: &mut Graph, args: &Args) -> Result<Answer> {
    let (ys, xs) = (outputs(graph, &args.ys)?, outputs(graph, &args.xs)?);
    let seeds = args.seeds.as_ref().map(|seeds| outputs(graph, seeds)).transpose()?;
    let gradients = graph.add_gradients(None, &ys, &xs, seeds.as_deref())?;
    reply_with(output_names(required(
        gradients.into_iter().collect::<Option<Vec<_>>>(),
        "gradient",
    )?)?)
}

pub fn session_options(args: &Args) -> Result<SessionOptions> {
    let mut options = SessionOptions::new();
    options.set_config(&args.config.0)?;
    Ok(options)
}

pub fn output(graph: &Graph, name: &str) -> Result<Output> {
    let OutputName { name, index } = name.parse()?;
    Ok(Output { operation: graph.operation_by_name_required(&name)?, index })
}

pub fn outputs(graph: &Graph, names: &[String]) -> Result<Vec<Output>> {
    names.iter().map(|name| output(graph, name)).collect()
}

fn inputs(graph: &Graph, args: &Args) -> Result<Vec<Vec<Output>>> {
    args.inputs.iter().map(|input| sources(graph, input.items())).collect()
}

fn sources(graph: &Graph, inputs: &[Input]) -> Result<Vec<Output>> {
    let source = |input: &Input| {
        let Input::Output(name) = input else { panic!("not an output's name") };
        output(graph, name)
    };
    inputs.iter().map(source).collect()
}

fn names(operations: impl IntoIterator<Item = Operation>) -> Result<Vec<String>> {
    operations.into_iter().map(|operation| Ok(operation.name()?)).collect()
}

fn output_names(outputs: impl IntoIterator<Item = Output>) -> Result<Vec<String>> {
    outputs.into_iter().map(|output| Ok(output.name()?.to_string())).collect()
}

fn ports(ports: impl IntoIterator<Item = (Operation, usize)>) -> Result<Vec<String>> {
    ports.into_iter().map(|(of, index)| Ok(format!("{}:{index}", of.name()?))).collect()
}
