use tensorflow::{DataType, Graph, ImportGraphDefOptions, Result, Scope, ops};

pub fn gradient_seeds(scope: &mut Scope) -> Result<()> {
    let x = ops::constant(2f32, scope)?;
    let y = ops::square(x.clone(), scope)?;
    let seed = ops::constant(3f32, scope)?.into();
    scope.graph_mut().add_gradients(None, &[y.into()], &[x.into()], Some(&[seed])).map(drop)
}

pub fn control_outputs(scope: &mut Scope) -> Result<()> {
    let first = ops::no_op(scope)?;
    ops::NoOp::new().add_control_input(first.clone()).build(scope)?;
    assert_eq!(first.control_outputs()[0].name()?, "NoOp_1");
    Ok(())
}

pub fn empty_import_result() -> Result<()> {
    let results = Graph::new().import_graph_def_with_results(&[], &ImportGraphDefOptions::new())?;
    assert!(results.missing_unused_input_mappings()?.is_empty());
    Ok(())
}

pub fn getter_size(scope: &mut Scope) -> Result<()> {
    let queue = ops::FIFOQueueV2::new().component_types([DataType::Int32]).build(scope)?;
    assert!(queue.get_attr_shape_list("shapes")?.is_empty());
    Ok(())
}

pub fn getter_nul(scope: &mut Scope) -> Result<()> {
    let abort = ops::Abort::new().error_msg("a\0b").build(scope)?;
    assert_eq!(abort.get_attr_string("error_msg")?, "a\0b");
    Ok(())
}
