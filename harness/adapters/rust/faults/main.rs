//! The crate's faults, without the harness. Each is safe code that should succeed or return `Err`.

use tensorflow::eager::{Context, ContextOptions, raw_ops};
use tensorflow::{DataType, Graph, ImportGraphDefOptions, Result, Scope, Tensor, ops};

fn main() -> Result<()> {
    let context = Context::new(ContextOptions::new())?;
    let scope = &mut Scope::new_root_scope();
    match std::env::args().nth(1).unwrap_or_default().as_str() {
        "gradient-seeds" => {
            let x = ops::constant(2f32, scope)?;
            let y = ops::square(x.clone(), scope)?;
            let seed = ops::constant(3f32, scope)?.into();
            scope.graph_mut().add_gradients(None, &[y.into()], &[x.into()], Some(&[seed]))?;
        }
        "control-outputs" => {
            let first = ops::no_op(scope)?;
            ops::NoOp::new().add_control_input(first.clone()).build(scope)?;
            assert_eq!(first.control_outputs()[0].name()?, "NoOp_1");
        }
        "clone-strings" => drop(Tensor::from(String::from("a")).clone()),
        "dim-out-of-range" => assert!(Tensor::from([1]).into_handle(&context)?.dim(1).is_err()),
        "list-output" => drop(raw_ops::Unpack::new().num(2).call(&context, &[1, 2])?),
        "list-input" => {
            let queue = raw_ops::FIFOQueueV2::new().component_types([DataType::Int32]);
            raw_ops::queue_enqueue_v2(&context, &queue.call(&context)?, &1)?;
        }
        "binary-string" => {
            let bytes = raw_ops::decode_base64(&context, &String::from("_w"))?;
            if let Ok(tensor) = bytes.resolve::<String>() {
                println!("{}", tensor[0]);
            }
        }
        "empty-strings" => {
            let empty = Tensor::<String>::new(&[0]).into_handle(&context)?;
            assert!(empty.resolve::<String>()?.is_empty());
        }
        "empty-import-result" => {
            let options = ImportGraphDefOptions::new();
            let results = Graph::new().import_graph_def_with_results(&[], &options)?;
            assert!(results.missing_unused_input_mappings()?.is_empty());
        }
        "size-overflow" => drop(Tensor::<f32>::new(&[1 << 40, 1 << 40])),
        "graph-list-input" => drop(ops::add_n(ops::constant(1, scope)?, scope)?),
        _ => println!("Name a fault."),
    }
    Ok(())
}
