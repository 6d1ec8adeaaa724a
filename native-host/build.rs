//! Bundles the extension and the dashboard.

use std::process::ExitCode;
use std::{env, fs};

fn main() -> ExitCode {
    surefoot_build::main(&["extension", "manifest.json", "native-host/build/bundle.js"], |build| {
        let extension = build.out.join("extension");
        build.node("bundle.js", &[extension.as_os_str(), env::var("CARGO_PKG_VERSION")?.as_ref()])?;

        // `assets.rs` includes this table of the extension's files.
        let mut rows = Vec::new();
        for entry in fs::read_dir(extension)? {
            let path = entry?.path();
            let name = path.file_name().and_then(|name| name.to_str()).ok_or("a file name is not UTF-8")?;
            rows.push(format!("({name:?}, include_bytes!({path:?})),\n"));
        }
        rows.sort();
        Ok(fs::write(build.out.join("extension_files.rs"), format!("&[\n{}]", rows.concat()))?)
    })
}
