//! The conversation, and the worker's own verbs.

mod calls;
mod getters;
mod graph;
mod objects;
mod request;
mod sessions;
mod values;
mod verbs;

use std::collections::HashMap;
use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Barrier;
use std::time::Instant;
use std::{mem, process, thread};

use serde::Deserialize;
use serde_json::{Value, json};
use tensorflow::PluggableDeviceLibrary;

use objects::{Answer, Failure, Objects, Result, reply_with, unsupported};
use request::{Args, Request};

const CAPABILITIES: &str = "tensors handles eager graph ops wrappers introspection getters import \
    control-flow gradients saved-model model-contents run-options views functions \
    large memory threads hand-over timing error-codes";
const MAX_REPLIES: usize = 1000;

fn main() -> io::Result<()> {
    let mut objects = Objects::new();
    let mut switches_thread = false;
    for line in io::stdin().lines() {
        let message: Value = serde_json::from_str(&line?)?;
        let reply = match Request::deserialize(&message) {
            Ok(request) if switches_thread => answer_on_new_thread(&request, &mut objects),
            Ok(request) => answer(&request, &mut objects),
            // What does not decode is what the crate's types cannot hold.
            Err(why) => json!({"id": message["id"], "unsupported": why.to_string()}),
        };
        switches_thread = message["verb"] == "worker.switch_thread";
        io::stdout().write_all(format!("@tfparity {reply}\n").as_bytes())?;
    }
    process::exit(0) // without dropping the objects
}

fn answer(request: &Request, objects: &mut Objects) -> Value {
    let id = request.id;
    let work = || carry_out(request, objects).and_then(|answer| objects.encode(answer));
    match panic::catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(result)) => json!({"id": id, "result": result}),
        Ok(Err(Failure::Unsupported(why))) => json!({"id": id, "unsupported": why}),
        Ok(Err(Failure::Error(message, code))) => {
            json!({"id": id, "error": {"message": message, "code": code}})
        }
        Err(payload) => {
            let text = payload.downcast_ref::<String>().map(String::as_str);
            let text = text.or(payload.downcast_ref().copied()).unwrap_or_default();
            json!({"id": id, "fault": format!("panicked: {text}")})
        }
    }
}

fn answer_on_new_thread(request: &Request, objects: &mut Objects) -> Value {
    objects.are_visiting = true;
    let reply = thread::scope(|scope| scope.spawn(|| answer(request, objects)).join().unwrap());
    objects.are_visiting = false;
    reply
}

fn carry_out(request: &Request, objects: &mut Objects) -> Result<Answer> {
    let args = &request.args;
    match request.verb.as_str() {
        "worker.hello" => return hello(args.setup.plugin.as_deref()),
        "worker.reset" => objects.truncate(2),
        "worker.forget" => objects.forget(args.number),
        "worker.give_up" => return unsupported("Rust has no collector"),
        "worker.switch_thread" => {} // `main` does it
        "worker.collect" => {}       // Rust frees at once
        "worker.repeat" => return repeat(args, objects),
        "worker.time" => return time(args, objects),
        verb if verb.ends_with(".close") => objects.close(request.on)?,
        verb => return verbs::carry_out(verb, request.on, args, objects),
    }
    reply_with(())
}

fn hello(plugin: Option<&str>) -> Result<Answer> {
    if let Some(path) = plugin {
        mem::forget(PluggableDeviceLibrary::load(path)?); // dropping it would unload it
    }
    reply_with(json!({
        "protocol": 1,
        "binding": "rust",
        "version": "0.21.0", // as pinned in Cargo.toml
        "library_version": tensorflow::version()?,
        "capabilities": CAPABILITIES.split(' ').collect::<Vec<_>>(),
        "pid": process::id(),
    }))
}

fn repeat(args: &Args, objects: &Objects) -> Result<Answer> {
    let start = objects.fork(args.objects, args.threads);
    let together = Barrier::new(args.threads);
    let play = || {
        let mut distinct = HashMap::new();
        together.wait();
        for _ in 0..args.rounds {
            let mut objects = start.clone();
            for request in &args.script {
                let reply = answer(request, &mut objects);
                let gist = match reply.get("error") {
                    Some(error) => format!("{} {}", request.id, error["code"]),
                    None => reply.to_string(),
                };
                if distinct.len() < MAX_REPLIES {
                    distinct.insert(gist, reply);
                }
            }
        }
        distinct
    };
    let distinct = thread::scope(|scope| {
        let others: Vec<_> = (1..args.threads).map(|_| scope.spawn(play)).collect();
        let mut distinct = play();
        distinct.extend(others.into_iter().flat_map(|other| other.join().unwrap()));
        distinct
    });
    match distinct.values().find_map(|reply| reply["unsupported"].as_str()) {
        Some(why) => unsupported(why),
        None => reply_with(distinct.values().take(MAX_REPLIES).collect::<Vec<_>>()),
    }
}

fn time(args: &Args, objects: &Objects) -> Result<Answer> {
    let mut objects = objects.fork(args.objects, 1);
    let start = Instant::now();
    for _ in 0..args.rounds {
        for request in &args.script {
            match std::hint::black_box(carry_out(request, &mut objects)?) {
                Answer::Object(made) => _ = objects.keep(made),
                Answer::Objects(made) => made.into_iter().for_each(|made| _ = objects.keep(made)),
                _ => {}
            }
        }
        objects.truncate(args.objects);
    }
    reply_with(start.elapsed().as_secs_f64())
}
