//! Printing to the terminal.

use std::io::Write;

/// `println!` for text that may come from a page, and for a reader that may have gone away.
macro_rules! say {
    ($($text:tt)*) => { $crate::cli::output::write_line(std::io::stdout(), &format!($($text)*)) };
}

/// The same on stderr.
macro_rules! warn {
    ($($text:tt)*) => { $crate::cli::output::write_line(std::io::stderr(), &format!($($text)*)) };
}

pub fn write_line(mut stream: impl Write, text: &str) {
    // A page must not be able to send the terminal escape sequences.
    let plain: String = text.chars().map(|c| if c.is_control() && c != '\n' { ' ' } else { c }).collect();
    // With the stream closed there is nobody left to tell.
    let _ = writeln!(stream, "{plain}");
}

/// Columns as wide as their widest cell.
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
