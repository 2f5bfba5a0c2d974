//! Finding rows of totals by their formulas.

use std::collections::{HashMap, HashSet};

use super::position::{Position, area};

const SUMS: [&str; 4] = ["SUM(", "AVERAGE(", "SUBTOTAL(9,", "SUBTOTAL(109,"];

#[derive(Default)]
pub struct TotalsFinder {
    /// How a formula may name its own sheet.
    own_prefixes: [String; 2],
    lines: HashSet<u64>,
    /// By its fixed start, the only line with a range that may be growing. `None` if it does grow.
    growing: HashMap<Position, Option<u64>>,
}

impl TotalsFinder {
    pub fn new(sheet: &str) -> Self {
        Self { own_prefixes: [format!("'{sheet}'!"), format!("{sheet}!")], ..Self::default() }
    }

    /// `is_filled_down` says that the cells below share the formula, and so have none of their own.
    pub fn add(&mut self, formula: &str, (number, column): Position, is_filled_down: bool) {
        let line = u64::from(number) + 1;
        // What a table's own row of totals has, whichever function was chosen.
        if formula.starts_with("SUBTOTAL(1") && formula.ends_with("])") && !formula.contains("#This Row") {
            self.lines.insert(line);
        }
        if !formula.contains(':') {
            return;
        }
        let without_texts = Vec::from_iter(formula.split('"').step_by(2)).join(" ");
        let code = self.own_prefixes.iter().fold(without_texts, |code, prefix| code.replace(prefix, ""));
        let is_sum = SUMS.iter().any(|sum| code.contains(sum));
        // A range of another sheet keeps its `!`, and so is no area.
        for range in code.split(|c: char| !c.is_alphanumeric() && !matches!(c, '$' | ':' | '!')) {
            let Some((first, last)) = area(range) else { continue };
            if first.1 != column || last.1 != column || (first.0..=last.0).contains(&number) {
                continue;
            }
            // `MAX(A$1:A4)+1` in A5 numbers the rows, if other cells do the same.
            let may_grow = has_only_its_start_fixed(range) && last.0 + 1 == number;
            if is_sum || (first != last && !may_grow) {
                self.lines.insert(line);
            } else {
                let only_line = (first != last && !is_filled_down).then_some(line);
                let known = self.growing.entry(first).or_insert(only_line);
                *known = known.filter(|known| *known == line);
            }
        }
    }

    /// The lines with a formula over other rows of its own column.
    pub fn finish(mut self) -> HashSet<u64> {
        self.lines.extend(self.growing.into_values().flatten());
        self.lines
    }
}

fn has_only_its_start_fixed(range: &str) -> bool {
    let is_row_fixed = |cell: &str| cell.trim_start_matches('$').contains('$');
    range.split_once(':').is_some_and(|(first, last)| is_row_fixed(first) && !is_row_fixed(last))
}
