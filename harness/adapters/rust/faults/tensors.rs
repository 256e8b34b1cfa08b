use tensorflow::eager::{Context, raw_ops};
use tensorflow::{Result, Tensor};

pub fn clone_strings() -> Result<()> {
    let original = Tensor::from(String::from("a"));
    assert_eq!(original.clone()[0], original[0]);
    Ok(())
}

pub fn size_overflow() -> Result<()> {
    Tensor::<f32>::new(&[1 << 40, 1 << 40]);
    Ok(())
}

pub fn dim_out_of_range(context: &Context) -> Result<()> {
    assert!(Tensor::from([1]).into_handle(context)?.dim(1).is_err());
    Ok(())
}

pub fn binary_string(context: &Context) -> Result<()> {
    let bytes = raw_ops::decode_base64(context, &String::from("_w"))?;
    if let Ok(tensor) = bytes.resolve::<String>() {
        println!("{}", tensor[0]);
    }
    Ok(())
}

pub fn empty_strings(context: &Context) -> Result<()> {
    let empty = Tensor::<String>::new(&[0]).into_handle(context)?;
    assert!(empty.resolve::<String>()?.is_empty());
    Ok(())
}

pub fn binary_message(context: &Context) -> Result<()> {
    let bytes = raw_ops::decode_base64(context, &String::from("_w"))?;
    let message = raw_ops::string_to_number(context, &bytes).unwrap_err().to_string();
    assert!(message.contains("could not correctly convert"), "{message}");
    Ok(())
}
