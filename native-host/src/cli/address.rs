//! Parses an argument that is an address. clap's own error would quote it with its password.

use std::ffi::OsStr;

use clap::builder::TypedValueParser;
use clap::error::ErrorKind;
use clap::{Arg, Command};
use surefoot_base::secrets::credentials::without_user;

#[derive(Clone)]
pub(super) struct Address<T>(pub(super) fn(&str) -> Result<T, String>);

impl<T: Clone + Send + Sync + 'static> TypedValueParser for Address<T> {
    type Value = T;

    fn parse_ref(&self, command: &Command, argument: Option<&Arg>, value: &OsStr) -> Result<T, clap::Error> {
        let (text, name) = (value.to_string_lossy(), argument.map(Arg::to_string).unwrap_or_default());
        self.0(&text).map_err(|remedy| {
            let message = format!("invalid value '{}' for '{name}': {remedy}", without_user(&text));
            command.clone().error(ErrorKind::ValueValidation, message)
        })
    }
}
