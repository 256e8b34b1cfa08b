//! Writes a function for each of the crate's wrappers, and the tables that list them.
//!
//! There are 3,000 of them, so each is kept small, and calls little generic code.

mod source;

use std::path::Path;
use std::{env, fs};

use source::{Function, Op};

fn main() {
    let folder = source::crate_folder();
    write("graph.rs", "InGraph", &source::ops(folder.join("ops/ops_impl.rs")), in_graph);
    write("eager.rs", "Eager", &source::ops(folder.join("eager/op/raw_ops.rs")), eager);
}

fn write(file: &str, function_type: &str, ops: &[Op], function: fn(&Op) -> String) {
    let entries: String = ops.iter().map(|op| format!("({0:?}, {0}),\n", op.name)).collect();
    let functions: String = ops.iter().map(function).collect();
    let code = format!("pub static TABLE: &[(&str, {function_type})] = &[{entries}];\n{functions}");
    fs::write(Path::new(&env::var("OUT_DIR").unwrap()).join(file), code).unwrap();
}

fn in_graph(op: &Op) -> String {
    let arguments = |of: &Function| each_input(of, "x#.clone(), ", "x#.to_vec(), ") + "scope";
    let (short, typed) = (op.short_function(), op.method("build_instance"));
    let is_accessor = |it: &&Function| it.result().trim_end_matches('>').ends_with("::Output");
    let accessors: Vec<_> = op.functions.iter().filter(is_accessor).collect();
    let gives_list = |accessor: &&Function| accessor.result().contains("Vec<");
    let build = if typed.inputs().contains(&true) || accessors.iter().any(gives_list) {
        let access = |accessor: &&Function| {
            let add = if gives_list(accessor) { "extend" } else { "push" };
            let check = if accessor.result().contains("Result<") { "?" } else { "" };
            format!("outputs.{add}(instance.{}(){check});\n", accessor.name)
        };
        format!(
            "let mut build = || {{
                let instance = wrapper.build_instance({})?;
                let mut outputs = Vec::new();
                {} Ok((instance.op, outputs))
            }};
            Some(build())",
            arguments(typed),
            accessors.iter().map(access).collect::<String>(),
        )
    } else {
        format!("with_outputs(wrapper.build({}))", arguments(op.method("build")))
    };
    format!(
        "fn {}(scope: &mut Scope, inputs: &[&[Output]], attrs: &mut Attrs) -> Option<Result<Built>> {{
            if attrs.is_empty() {{ {} return with_outputs(generated::{}({})); }}
            {} {} {build}
        }}\n",
        op.name,
        unpack(short),
        short.name,
        arguments(short),
        builder(op),
        unpack(typed),
    )
}

fn eager(op: &Op) -> String {
    let call = op.method("call");
    let arguments = each_input(call, "*x#, ", "x#, ");
    let unpack = unpack(call);
    let results = match call.result().strip_prefix("tensorflow::Result<").unwrap() {
        "()>" => "none",
        array if array.starts_with('[') => "several",
        _ => "one",
    };
    format!(
        "fn {}<'a>(context: &'a Context, inputs: &Handles<'_, 'a>, attrs: &mut Attrs)
            -> Option<Results<'a>> {{
            if attrs.is_empty() {{ {unpack} return {results}(generated::{}(context, {arguments})); }}
            {} {unpack} {results}(wrapper.call(context, {arguments}))
        }}\n",
        op.name,
        op.short_function().name,
        builder(op),
    )
}

/// Names the inputs x0, x1 and so on.
///
/// Many functions take one tensor where the op takes a list. They get the list's first, since that
/// is all that a user could give them, and the library refuses it whichever it is.
fn unpack(function: &Function) -> String {
    format!(
        "let [{}] = inputs else {{ return None }};\n",
        each_input(function, "[x#, ..], ", "x#, ")
    )
}

/// Joins a piece of code for each input, with its position in place of `#`.
fn each_input(function: &Function, single: &str, list: &str) -> String {
    let pieces = function.inputs().into_iter().map(|is_list| if is_list { list } else { single });
    pieces.enumerate().map(|(n, piece)| piece.replace('#', &n.to_string())).collect()
}

/// Makes `wrapper`, the op's builder with the attributes set.
fn builder(op: &Op) -> String {
    let set = |setter: &Function| {
        let (name, value) = (&setter.name, setter.sets()?);
        let attr = name.trim_end_matches('_'); // a keyword, as `type` is, gains an underscore
        let taken = format!("if let Some(value) = attrs.take::<{value}>({attr:?})");
        Some(if value.ends_with("<T>") {
            let set = format!("{taken} {{ wrapper = wrapper.{name}::<T, _>(value); }}");
            format!("for (_, dtype, _) in DTYPES {{ _ = with_element!(*dtype, T => {set}); }}\n")
        } else {
            format!("{taken} {{ wrapper = wrapper.{name}(value); }}\n")
        })
    };
    format!(
        "let mut wrapper = generated::{}::new();\n{} if !attrs.is_empty() {{ return None; }}\n",
        op.name,
        op.functions.iter().filter_map(set).collect::<String>(),
    )
}
