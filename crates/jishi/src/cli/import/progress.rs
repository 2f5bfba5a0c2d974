//! What an import tells as it goes.

use std::path::PathBuf;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use jishi_kernel::{Language, Message};
use jishi_transfer::import::{Header, Observer, Refusals, Row, Tally};

pub struct Progress {
    /// Drawn only on a terminal.
    pub bar: ProgressBar,
    /// What a row's number is.
    place: &'static str,
    /// The file is made at the first refusal.
    refusals: Option<(PathBuf, Option<Refusals>)>,
}

impl Progress {
    pub fn new(rows: u64, place: &'static str, refusals: Option<PathBuf>) -> Result<Self> {
        let style = ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} rows, {eta} left")?;
        Ok(Self {
            bar: ProgressBar::new(rows).with_style(style),
            place,
            refusals: refusals.map(|path| (path, None)),
        })
    }

    pub fn stopped(&self) -> String {
        format!("stopped after {} rows; it is safe to run the import again", self.bar.position())
    }

    pub fn finish(self) {
        self.bar.finish_and_clear();
        if let Some((path, Some(_))) = self.refusals {
            eprintln!(
                "The refused rows are in {}. Mend them there, and import that file; for rows that exist, with --update.",
                path.display()
            );
        }
    }

    fn print_warning(&self, warning: impl std::fmt::Display) {
        self.bar.suspend(|| eprintln!("warning: {warning}"));
    }

    fn keep(&mut self, header: &Header, row: &Row, reason: &Message) -> Result<(), String> {
        let Some((path, file)) = &mut self.refusals else { return Ok(()) };
        let added = match file {
            Some(file) => file.add(header, row, reason),
            None => Refusals::create(path, header, Language::English)
                .and_then(|new| file.insert(new).add(header, row, reason)),
        };
        added.map_err(|error| {
            format!(
                "cannot write the refused rows to {}: {error}. Name a file with --refused",
                path.display()
            )
        })
    }
}

impl Observer for Progress {
    fn warn(&mut self, warning: &Message) {
        self.print_warning(warning);
    }

    fn refused(&mut self, header: &Header, row: &Row, reason: &Message) {
        self.bar.suspend(|| eprintln!("{} {}: {reason}", self.place, row.line));
        if let Err(warning) = self.keep(header, row, reason) {
            self.refusals = None;
            self.print_warning(warning);
        }
    }

    fn warn_about(&mut self, row: &Row, remark: &Message) {
        self.print_warning(format!("{} {} {remark}", self.place, row.line));
    }

    fn advanced(&mut self, tally: Tally) {
        self.bar.set_position(tally.rows());
    }
}
