//! Rows that are read as shops, but get a warning because they may be notes or totals.

use jishi_kernel::Message;

use super::{notes, totals};
use crate::errors;

const MAX_NAMED_LINES: usize = 10;

#[derive(Default)]
pub struct DoubtfulRows {
    row_count: u64,
    /// The rows that have more than a name.
    full_count: u64,
    /// The rows that have more than a name and figures.
    worded_count: u64,
    /// The first few that have only a name.
    bare_lines: Vec<u64>,
    /// The first few whose only cell is written like a sentence.
    sentence_lines: Vec<u64>,
    /// The last full record so far, if it has only a name and figures.
    figures_line: Option<u64>,
}

impl DoubtfulRows {
    /// `others` is what the row has in the other columns that are used. `is_record` is slow, so it is seldom asked.
    pub fn add(&mut self, line: u64, name: &str, others: &[&str], is_record: impl Fn() -> bool) {
        self.row_count += 1;
        if others.is_empty() {
            let lines =
                if notes::may_be_note(name) { &mut self.sentence_lines } else { &mut self.bare_lines };
            if lines.len() < MAX_NAMED_LINES && is_record() {
                lines.push(line);
            }
            return;
        }
        self.full_count += 1;
        let has_words = !others.iter().all(|cell| totals::is_figure(cell));
        self.worded_count += u64::from(has_words);
        let figures_line = (!has_words).then_some(line);
        if figures_line != self.figures_line && is_record() {
            self.figures_line = figures_line;
        }
    }

    /// `is_refused` tells the lines that only the end of the file has shown to be no records.
    pub fn warnings(&self, is_refused: impl Fn(u64) -> bool) -> Vec<Message> {
        let are_most = |count: u64| count * 2 > self.row_count;
        let bare_lines = if are_most(self.full_count) { &self.bare_lines[..] } else { &[] };
        let figures_line = self.figures_line.filter(|_| are_most(self.worded_count));
        let warning = |message: fn(&str) -> Message, lines: &[u64]| {
            let lines = Vec::from_iter(lines.iter().filter(|line| !is_refused(**line)).map(u64::to_string));
            (!lines.is_empty()).then(|| message(&lines.join(", ")))
        };
        let warnings = [
            warning(errors::only_a_name, bare_lines),
            warning(errors::name_like_a_note, &self.sentence_lines),
            warning(errors::name_like_totals, figures_line.as_slice()),
        ];
        warnings.into_iter().flatten().collect()
    }
}
