//! Printing to the terminal.

use std::io::Write;

/// Like `println!`, but replaces control characters (the text may come from a page) and ignores a closed pipe.
macro_rules! say {
    ($($text:tt)*) => { $crate::cli::output::write_line(std::io::stdout(), &format!($($text)*)) };
}

/// Like `say!`, but prints to stderr.
macro_rules! warn {
    ($($text:tt)*) => { $crate::cli::output::write_line(std::io::stderr(), &format!($($text)*)) };
}

pub fn write_line(mut stream: impl Write, text: &str) {
    // A page must not be able to send the terminal escape sequences.
    let plain: String = text.chars().map(|c| if c.is_control() && c != '\n' { ' ' } else { c }).collect();
    // If the stream is closed, there is nowhere to report the error.
    let _ = writeln!(stream, "{plain}");
}

/// Prints a table whose columns are as wide as their widest cell.
pub fn table<const N: usize>(heads: [&str; N], rows: Vec<[String; N]>) {
    if rows.is_empty() {
        return say!("There are none.");
    }
    let rows: Vec<_> = [heads.map(str::to_owned)].into_iter().chain(rows).collect();
    let widths: [usize; N] =
        std::array::from_fn(|at| rows.iter().map(|row| row[at].chars().count()).max().unwrap_or(0));
    for row in &rows {
        let cells = row
            .iter()
            .zip(widths)
            .map(|(cell, width)| format!("{:<width$}", cell.replace('\n', " "), width = width.min(200)));
        say!("{}", cells.collect::<Vec<_>>().join("  ").trim_end());
    }
}
