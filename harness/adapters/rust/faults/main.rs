//! The crate's faults, without the harness. README.md says how each of these safe programs ends.

mod graphs;
mod tensors;
mod wrappers;

use tensorflow::Result;
use tensorflow::eager::{Context, ContextOptions};

fn main() -> Result<()> {
    let context = &Context::new(ContextOptions::new())?;
    let scope = &mut tensorflow::Scope::new_root_scope();
    match std::env::args().nth(1).unwrap_or_default().as_str() {
        "gradient-seeds" => graphs::gradient_seeds(scope),
        "control-outputs" => graphs::control_outputs(scope),
        "empty-import-result" => graphs::empty_import_result(),
        "getter-size" => graphs::getter_size(scope),
        "getter-nul" => graphs::getter_nul(scope),
        "binary-message" => tensors::binary_message(context),
        "clone-strings" => tensors::clone_strings(),
        "size-overflow" => tensors::size_overflow(),
        "dim-out-of-range" => tensors::dim_out_of_range(context),
        "binary-string" => tensors::binary_string(context),
        "empty-strings" => tensors::empty_strings(context),
        "list-output" => wrappers::list_output(context),
        "list-input" => wrappers::list_input(context),
        "graph-list" => wrappers::graph_list(scope),
        "graph-mixed-list" => wrappers::graph_mixed_list(scope),
        "function-attr" => wrappers::function_attr(scope),
        "instance-outputs" => wrappers::instance_outputs(scope),
        _ => panic!("Name a fault."),
    }
}
