//! Reads the signatures of the wrappers from the crate's generated source.
//!
//! That source has 380,000 lines in one regular layout. Splitting it takes a fraction of the time
//! that parsing it would, and the compiler checks every call that is written from the result.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fs};

use serde_json::Value;

/// The `src` folder of the `tensorflow` crate that Cargo has chosen.
pub fn crate_folder() -> PathBuf {
    let metadata = Command::new(env::var("CARGO").unwrap())
        .args(["metadata", "--format-version=1", "--locked", "--filter-platform"])
        .arg(env::var("TARGET").unwrap())
        .stderr(Stdio::inherit())
        .output();
    let metadata: Value = serde_json::from_slice(&metadata.unwrap().stdout).unwrap();
    let mut packages = metadata["packages"].as_array().unwrap().iter();
    let package = packages.find(|package| package["name"] == "tensorflow").unwrap();
    PathBuf::from(package["manifest_path"].as_str().unwrap()).with_file_name("src")
}

/// The public functions that belong to one op: its builder's, its instance's and the short one.
pub struct Op {
    pub name: String,
    pub functions: Vec<Function>,
}

pub struct Function {
    pub name: String,
    /// From after the name up to the body, without spaces, and with paths as other crates see them.
    pub signature: String,
}

pub fn ops(file: PathBuf) -> Vec<Op> {
    println!("cargo::rerun-if-changed={}", file.display());
    let source = fs::read_to_string(file).unwrap();
    let mut lines = source.lines().map(str::trim_start);
    let mut ops: Vec<Op> = vec![];
    while let Some(line) = lines.next() {
        if let Some(name) = line.strip_prefix("pub struct ").and_then(|it| it.strip_suffix(" {")) {
            if ops.last().is_none_or(|op| name != format!("{}Inst", op.name)) {
                ops.push(Op { name: name.into(), functions: vec![] });
            }
        } else if let Some(start) = line.strip_prefix("pub fn ") {
            let mut text = start.to_string();
            while !text.ends_with('{') {
                text += lines.next().unwrap();
            }
            let text = text.replace(' ', "").replace("crate::", "tensorflow::");
            let (name, signature) = text.split_at(text.find(['<', '(']).unwrap());
            let function = Function { name: name.into(), signature: signature.into() };
            ops.last_mut().unwrap().functions.push(function);
        }
    }
    ops.sort_by(|a, b| a.name.cmp(&b.name));
    ops
}

impl Op {
    pub fn method(&self, name: &str) -> &Function {
        self.functions.iter().find(|function| function.name == name).unwrap()
    }

    pub fn short_function(&self) -> &Function {
        self.functions.last().unwrap()
    }
}

impl Function {
    /// Whether each input is a list. The receiver, the scope and the context are not inputs.
    pub fn inputs(&self) -> Vec<bool> {
        let parameters = self.signature.split(['(', ')']).nth(1).unwrap().split(',');
        let types = parameters.filter_map(|parameter| Some(parameter.split_once(':')?.1));
        let types = types.filter(|it| !it.ends_with("::Scope") && !it.ends_with("::Context"));
        types.map(|it| it.starts_with("Vec<") || it.starts_with("&[")).collect()
    }

    pub fn result(&self) -> &str {
        self.signature.split_once("->").unwrap().1.trim_end_matches('{')
    }

    /// The type that it takes, if it is a setter.
    pub fn sets(&self) -> Option<&str> {
        let (generics, _) = self.signature.split_once(">(mutself,value:")?;
        generics.split_once("Into<")?.1.trim_end_matches(',').strip_suffix('>')
    }
}
