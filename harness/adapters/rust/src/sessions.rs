//! Running sessions, and loading SavedModels.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use base64::prelude::*;
use serde_json::{Value, json};
use tensorflow::{Graph, SavedModelBundle, Session, SessionRunArgs, SignatureDef, TensorInfo};
use wrappers::with_element;

use crate::graph::{self, output, session_options};
use crate::objects::{Answer, Object, Objects, Result, made, reply_with, required};
use crate::request::Args;
use crate::values::{dims_of, name_of};
use crate::verbs::lacking;

pub fn run(
    session: &Session,
    graph: &Graph,
    verb: &str,
    args: &Args,
    objects: &Objects,
) -> Result<Answer> {
    let mut run = SessionRunArgs::new();
    for (name, &tensor) in args.feeds.iter().flatten() {
        objects.tensor(tensor)?.feed(&mut run, &output(graph, name)?);
    }
    for name in &args.targets {
        run.add_target(&graph.operation_by_name_required(name)?);
    }
    let fetches = graph::outputs(graph, &args.fetches)?;
    let tokens: Vec<_> =
        fetches.iter().map(|it| run.request_fetch(&it.operation, it.index)).collect();
    if let Some(options) = &args.options {
        run.set_run_options(&options.0);
    }
    match verb {
        "session.run" | "session.run_with_options" => session.run(&mut run)?,
        "session.run_twice" => return reply_with((0..2).try_for_each(|_| session.run(&mut run))?),
        "session.run_metadata" => {
            run.set_request_metadata(true);
            (0..args.times).try_for_each(|_| session.run(&mut run))?;
            return reply_with(BASE64_STANDARD.encode(required(run.get_metadata(), "metadata")?));
        }
        _ => return lacking(verb),
    }
    let results = tokens.into_iter().enumerate().map(|(index, token)| {
        let dtype = required(run.output_data_type(index), "result")?;
        Ok(with_element!(dtype, T => Object::Tensor(Box::new(run.fetch::<T>(token)?)))?)
    });
    results.collect::<Result<_>>().map(Answer::Objects)
}

pub fn load(args: &Args) -> Result<Answer> {
    let (options, mut graph) = (session_options(args)?, Graph::new());
    let model = SavedModelBundle::load(&options, &args.tags, &mut graph, &args.path)?;
    let meta_graph = Some(model.meta_graph_def().clone());
    made(Object::Session { session: model.session, graph: Arc::new(graph.into()), meta_graph })
}

pub fn model(session: &Object, verb: &str, args: &Args) -> Result<Answer> {
    let Object::Session { meta_graph: Some(model), graph, .. } = session else {
        panic!("not a model's session")
    };
    match verb {
        "binding.model_graph" => made(Object::Graph(graph.clone())),
        "binding.signatures" => {
            let mut signatures = model.signatures().clone();
            signatures.retain(|key, _| !key.starts_with("__"));
            reply_with(by_key(&signatures, signature)?)
        }
        _ => {
            let outputs = model.get_signature(&args.signature)?.outputs();
            reply_with(by_key(outputs, |info| Ok(info.name().to_string().into()))?)
        }
    }
}

fn signature(signature: &SignatureDef) -> Result<Value> {
    let (inputs, outputs) = (by_key(signature.inputs(), info)?, by_key(signature.outputs(), info)?);
    Ok(json!({"inputs": inputs, "outputs": outputs, "method": signature.method_name()}))
}

fn info(info: &TensorInfo) -> Result<Value> {
    let (name, dtype) = (info.name().to_string(), name_of(info.dtype())?);
    Ok(json!({"name": name, "dtype": dtype, "shape": dims_of(info.shape())}))
}

fn by_key<T>(
    items: &HashMap<String, T>,
    encode: fn(&T) -> Result<Value>,
) -> Result<BTreeMap<&String, Value>> {
    items.iter().map(|(key, item)| Ok((key, encode(item)?))).collect()
}
