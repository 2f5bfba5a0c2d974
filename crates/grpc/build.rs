//! Compiles proto/ without protoc.

use std::path::PathBuf;

use prost::Message;

const FOLDER: &str = "../../proto";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed={FOLDER}/jishi");
    let files = ["events", "payments", "points", "profiles"].map(|name| format!("jishi/v1/{name}.proto"));
    let descriptors = protox::compile(files, [FOLDER])?;
    std::fs::write(
        PathBuf::from(std::env::var("OUT_DIR")?).join("descriptors.binpb"),
        descriptors.encode_to_vec(),
    )?;
    let mut messages = tonic_prost_build::Config::new();
    messages.enable_type_names();
    Ok(tonic_prost_build::configure().compile_fds_with_config(descriptors, messages)?)
}
