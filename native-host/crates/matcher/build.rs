//! Makes the lexicon from WordNet.

use std::fs;
use std::path::Path;
use std::process::ExitCode;

fn main() -> ExitCode {
    surefoot_build::main(&["native-host/build/lexicon.js"], |build| {
        let (_lock, lexicon) = (build.lock("lexicon")?, build.work.join("lexicon.txt"));
        // It takes seconds, so the other profiles reuse it unless the script or WordNet is newer.
        let changed = |file: &Path| fs::metadata(file).and_then(|found| found.modified()).ok();
        if changed(&lexicon) <= changed(&build.script("lexicon.js")).max(changed(&build.installed_lock_file())) {
            let unfinished = lexicon.with_extension("part");
            build.node("lexicon.js", &[unfinished.as_os_str()])?;
            fs::rename(unfinished, &lexicon)?;
        }
        Ok(fs::copy(lexicon, build.out.join("lexicon.txt")).map(drop)?)
    })
}
