use tensorflow::eager::{Context, raw_ops};
use tensorflow::{DataType, Result, Scope, ops};

pub fn list_output(context: &Context) -> Result<()> {
    raw_ops::Unpack::new().num(2).call(context, &[1, 2]).map(drop)
}

pub fn list_input(context: &Context) -> Result<()> {
    let queue = raw_ops::FIFOQueueV2::new().component_types([DataType::Int32]);
    raw_ops::queue_enqueue_v2(context, &queue.call(context)?, &1)
}

pub fn graph_list(scope: &mut Scope) -> Result<()> {
    ops::add_n(ops::constant(1, scope)?, scope).map(drop)
}

pub fn graph_mixed_list(scope: &mut Scope) -> Result<()> {
    ops::IdentityN::new().build_instance(ops::constant(1, scope)?.into(), scope).map(drop)
}

pub fn function_attr(scope: &mut Scope) -> Result<()> {
    // The library looks for the function only when the op runs.
    let iterator = ops::OneShotIterator::new().dataset_factory("factory");
    iterator.output_types([DataType::Int32]).output_shapes([[1].into()]).build(scope).map(drop)
}

pub fn instance_outputs(scope: &mut Scope) -> Result<()> {
    let splits = ops::constant(&[0i64, 1][..], scope)?.into();
    let values = ops::constant(&[7][..], scope)?.into();
    let indices = ops::constant(&[0][..], scope)?.into();
    let gather = ops::RaggedGather::new().OUTPUT_RAGGED_RANK(1);
    let gather = gather.build_instance(vec![splits], values, indices, scope)?;
    assert_eq!(gather.output_dense_values()?.index, gather.op.num_outputs() as i32 - 1);
    Ok(())
}
