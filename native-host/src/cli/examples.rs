//! The examples that end each command's `--help`.

const EXAMPLES: &str = r#"
surefoot demo --headed
surefoot record https://shop.example -o order.flow.json
surefoot record vnc://lab-7:5901 -o ledger.flow.json
surefoot record --continue order.flow.json --after 6
surefoot run order.flow.json
surefoot run flows --base-url https://staging.example --jobs 4 --junit results.xml
surefoot run order.flow.json --data customers.csv
surefoot learn shop.side
surefoot repair order.flow.json
surefoot agent "add two mugs to the basket" --url https://shop.example --save mugs.flow.json
surefoot mcp --allow submit
surefoot heals review
surefoot heals review heals.json
surefoot heals accept order.flow.json
surefoot serve --flows flows
surefoot worker --pool sap --concurrency 4
surefoot queue add flows --tag smoke --wait
surefoot queue list --status failed
surefoot schedule add nightly flows --cron "30 2 * * mon-fri" --timezone Europe/Zurich
surefoot schedule pause nightly
surefoot token add ci --tier fast --credit 5
surefoot prune --older-than 14d --dry-run
surefoot locate today.png --reference recorded.png --box 410,220,96,32 --json
surefoot models pull
surefoot import shop.side -o flows
surefoot export order.flow.json --to playwright-ts
surefoot secret set PASSWORD
surefoot install --browser edge
surefoot doctor --json
surefoot completions bash
"#;

pub fn add_to(all: clap::Command) -> clap::Command {
    all.mut_subcommands(|command| {
        let own = EXAMPLES.lines().filter(|line| line.split(' ').nth(1) == Some(command.get_name()));
        let text = own.fold("Examples:".to_owned(), |text, line| format!("{text}\n  {line}"));
        command.after_help(text)
    })
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;
    use crate::cli::Cli;

    #[test]
    fn every_command_has_an_example_and_every_example_parses() {
        Cli::command().debug_assert();
        for command in Cli::command().get_subcommands() {
            assert!(EXAMPLES.contains(&format!("\nsurefoot {} ", command.get_name())), "{}", command.get_name());
        }
        for line in EXAMPLES.trim().lines() {
            let parts = line.split('"').zip([false, true].into_iter().cycle());
            let words = parts
                .flat_map(|(part, is_quoted)| if is_quoted { vec![part] } else { part.split_whitespace().collect() });
            Cli::command().try_get_matches_from(words).unwrap_or_else(|error| panic!("{line}: {error}"));
        }
    }
}
