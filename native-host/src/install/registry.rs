//! The Windows registry, where a key's default value tells a browser where a host's manifest is.

pub use system::{get, remove, set};

#[cfg(windows)]
mod system {
    use std::io;

    use windows_registry::{CURRENT_USER, Key, LOCAL_MACHINE};

    use crate::install::plan::RegistryKey;

    pub fn get(key: &RegistryKey) -> Option<String> {
        hive(key).open(&key.path).and_then(|key| key.get_string("")).ok()
    }

    pub fn set(key: &RegistryKey, value: &str) -> io::Result<()> {
        Ok(hive(key).create(&key.path)?.set_string("", value)?)
    }

    pub fn remove(key: &RegistryKey) -> io::Result<()> {
        Ok(hive(key).remove_tree(&key.path)?)
    }

    fn hive(key: &RegistryKey) -> &'static Key {
        if key.for_all_users { LOCAL_MACHINE } else { CURRENT_USER }
    }
}

/// Stubs for other operating systems, whose plans never contain registry keys.
#[cfg(not(windows))]
mod system {
    use std::io;

    use crate::install::plan::RegistryKey;

    pub fn get(_: &RegistryKey) -> Option<String> {
        None
    }

    pub fn set(_: &RegistryKey, _: &str) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn remove(_: &RegistryKey) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
