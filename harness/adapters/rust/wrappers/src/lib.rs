//! Every generated wrapper of the `tensorflow` crate, by its op's name.
//!
//! The build script writes the tables. They have a package of their own so that they are not optimized.

#[macro_use]
mod dtypes;

use std::any::Any;
use std::collections::BTreeMap;

use tensorflow::eager::{Context, TensorHandle};
use tensorflow::{Operation, Output, Result, Scope};

pub use dtypes::DTYPES;

/// Each attribute's value, in the type that a setter takes. A wrapper removes those that it sets.
pub struct Attrs<'a>(pub BTreeMap<&'a str, Box<dyn Any>>);

impl Attrs<'_> {
    fn take<T: 'static>(&mut self, name: &str) -> Option<T> {
        self.0.get(name).filter(|value| value.is::<T>())?;
        Some(*self.0.remove(name)?.downcast().ok()?)
    }

    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// An operation, and the outputs that its wrapper gave.
pub type Built = (Operation, Vec<Output>);

// Each gives None, and calls nothing, if the wrapper does not take the inputs or the attributes.
pub type InGraph = fn(&mut Scope, &[&[Output]], &mut Attrs) -> Option<Result<Built>>;
pub type Eager = for<'a> fn(&'a Context, &Handles<'_, 'a>, &mut Attrs) -> Option<Results<'a>>;

type Handles<'r, 'a> = [&'r [&'r TensorHandle<'a>]];
type Results<'a> = Result<Vec<TensorHandle<'a>>>;

pub fn in_graph(op: &str) -> Option<InGraph> {
    find(graph::TABLE, op)
}

pub fn eager(op: &str) -> Option<Eager> {
    find(eager::TABLE, op)
}

fn find<T: Copy>(table: &[(&str, T)], op: &str) -> Option<T> {
    table.binary_search_by_key(&op, |entry| entry.0).ok().map(|index| table[index].1)
}

#[allow(non_snake_case, unused_mut, clippy::all)]
mod graph {
    use tensorflow::ops as generated;

    use super::*;

    include!(concat!(env!("OUT_DIR"), "/graph.rs"));

    fn with_outputs(built: Result<Operation>) -> Option<Result<Built>> {
        let outputs = |of: &Operation| (0..of.num_outputs()).map(|n| of.output(n)).collect();
        Some(built.map(|operation| (operation.clone(), outputs(&operation))))
    }
}

#[allow(non_snake_case, unused_mut, clippy::all)]
mod eager {
    use tensorflow::eager::raw_ops as generated;

    use super::*;

    include!(concat!(env!("OUT_DIR"), "/eager.rs"));

    fn none<'a>(result: Result<()>) -> Option<Results<'a>> {
        Some(result.map(|()| vec![]))
    }

    fn one(result: Result<TensorHandle>) -> Option<Results> {
        Some(result.map(|handle| vec![handle]))
    }

    fn several<const N: usize>(result: Result<[TensorHandle; N]>) -> Option<Results> {
        Some(result.map(Vec::from))
    }
}
