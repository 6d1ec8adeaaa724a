//! The flags that choose flows and their data, for `run`, `learn`, `queue add` and `schedule add`.

use std::path::PathBuf;

use surefoot_formats::Filter;
use surefoot_runner::suite::{parse_variable, split_tags};

#[derive(clap::Args)]
pub struct SelectionArgs {
    /// Run each flow once for each row of this CSV file, whose first line names the variables
    #[arg(long, value_name = "FILE")]
    pub data: Option<PathBuf>,
    /// Give a variable this value
    #[arg(long = "var", value_name = "NAME=VALUE", value_parser = parse_variable)]
    pub variables: Vec<(String, String)>,
    /// Run only the flows that have one of these tags
    #[arg(long = "tag", value_name = "TAG")]
    pub tags: Vec<String>,
    /// Leave out the flows that have this tag
    #[arg(long = "exclude-tag", value_name = "TAG")]
    pub excluded_tags: Vec<String>,
    /// Run only the flows whose name holds this text
    #[arg(long = "name", value_name = "TEXT")]
    pub names: Vec<String>,
}

impl SelectionArgs {
    pub fn filter(&self) -> Filter {
        Filter {
            tags: split_tags(&self.tags),
            excluded_tags: split_tags(&self.excluded_tags),
            names: self.names.clone(),
        }
    }
}
